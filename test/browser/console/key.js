import assert from "node:assert/strict";
import { test } from "node:test";

import { server } from "../rig.js";
import { button, field, open, sees } from "./page.js";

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
  const post = async (path, body) => (await fetch(server + path, { method: "POST", headers: { authorization: `Bearer ${process.env.KEY}` }, body: JSON.stringify(body) })).json();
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
