// What the tests share: a browser, and the ways to the installation and to its model.

import assert from "node:assert/strict";
import { after } from "node:test";

import { launch } from "./chromium.js";

export const server = process.env.TURNSTEAD_SERVER;

const browser = await launch();
after(() => browser.close());

/** Returns a new profile. Its time limit only keeps a broken test from hanging. */
export async function newProfile(options = {}) {
  const profile = await browser.newContext({ ignoreHTTPSErrors: true, ...options });
  profile.setDefaultTimeout(120_000);
  return profile;
}

export async function post(path, body = {}) {
  const answer = await fetch(server + path, { method: "POST", body: JSON.stringify(body) });
  const result = await answer.json();
  assert.ok(answer.ok, JSON.stringify(result));
  return result;
}

export const submit = (session, ...lines) => post("/v1/runs", { agent_id: "coder", session_id: session, message: lines.join("\n") });

export async function completed(run) {
  const ended = await (await fetch(`${server}/v1/runs/${run.id}:wait`)).json();
  assert.equal(ended.status, "RUN_STATUS_COMPLETED", JSON.stringify(ended));
}

/** Lets the model go on from `@hold name`. */
export const release = (name) => control(`release/${name}`);

/** Returns once the model waits at `@hold name`. */
export const held = (name) => control(`await/${name}`);

export const control = (path) => fetch(`${process.env.CONTROL}/${path}`);

export const get = async (path) => (await fetch(server + path)).json();
