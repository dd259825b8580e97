import assert from "node:assert/strict";
import { test } from "node:test";

import { server } from "../rig.js";
import { button, field, open, sees } from "./page.js";

const post = async (path, body) => (await fetch(server + path, { method: "POST", headers: { authorization: `Bearer ${process.env.KEY}` }, body: JSON.stringify(body) })).json();

async function signIn(page, token) {
  await field(page, "Key").fill(token);
  await button(page, "Sign in").click();
}

test("a wrong key is refused, and the right one works as it is pasted, until its user signs out", async (t) => {
  const page = await open(t, "queue");
  await signIn(page, "wrong");
  await page.getByRole("alert").waitFor();
  await signIn(page, ` Bearer ${process.env.KEY} `);
  await sees(page, "No run matches");
  await page.reload();
  await button(page, "Sign out").click();
  await field(page, "Key").waitFor();
  assert.ok(!(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).includes(process.env.KEY));
});

test("a token for reading one session shows that alone, and offers no change", async (t) => {
  await post("/v1/runs", { agent_id: "coder", session_id: "shared", message: "@run echo shown > file\n@say For your eyes" });
  const { token } = await post("/v1/sessions/shared:createToken", { read_only: true });
  const page = await open(t);
  await signIn(page, token);
  await sees(page, "For your eyes");
  await sees(page.locator(".panel"), "shown");
  assert.deepEqual(await page.getByRole("navigation", { name: "Sections" }).getByRole("link").allInnerTexts(), ["Sessions"]);
  assert.equal(await page.getByRole("button", { name: /^(Send|Push|Rename|Delete)/ }).count(), 0);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a draft outlasts a lost token, but is not shown to the next user, and signing out forgets it", async (t) => {
  await post("/v1/runs", { agent_id: "coder", session_id: "drafted", message: "Hello" });
  const { token } = await post("/v1/sessions/drafted:createToken", {});
  const page = await open(t, "sessions/drafted");
  const comeBackWith = async (next) => {
    await page.evaluate(() => sessionStorage.clear());
    await page.reload();
    await signIn(page, next);
    return field(page, "Message").inputValue();
  };
  await signIn(page, process.env.KEY);
  await field(page, "Message").fill("Private");
  assert.equal(await comeBackWith(token), "");
  assert.equal(await comeBackWith(process.env.KEY), "Private");
  await button(page, "Sign out").click();
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /Private/);
});

test("signing out ends a remembered key in every tab", async (t) => {
  const page = await open(t);
  await page.getByLabel("Stay signed in on this device").check();
  await signIn(page, process.env.KEY);
  await button(page, "Sign out").waitFor();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await button(other, "Sign out").click();
  await field(page, "Key").waitFor();
});
