// What the tests share: a browser, and the ways to the installation and to its model.

import assert from "node:assert/strict";
import { after } from "node:test";

import { chromium } from "playwright-core";

export const server = process.env.TURNSTEAD_SERVER;

// No name but those of the tests resolves, so the browser can reach nothing beyond this machine.
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--host-resolver-rules=MAP *.test 127.0.0.1, MAP *localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-quic"],
});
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
export const release = (name) => fetch(`${process.env.CONTROL}/release/${name}`);
