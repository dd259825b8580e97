import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";

import { completed, newProfile, post, release, server, submit } from "./rig.js";

const edit = (from, to) => `@run sed -i s/${from}/${to}/ src/Counter.jsx`;
const urlOf = async (session) => (await post(`/v1/sessions/${session}/previews`, { name: "web" })).url;

test("an edit in mid-turn changes the page without a reload", async () => {
  const page = await (await newProfile()).newPage();
  const connected = page.waitForEvent("console", (message) => message.text() === "[vite] connected.");
  await page.goto(await urlOf("s"));
  await page.getByText("original 0").click();
  await connected;
  let loads = 0;
  page.on("load", () => loads++);

  const run = await submit("s", edit("original", "edited"), "@hold middle", "@say done");
  // The count shows that the component has kept its state.
  await page.getByText("edited 1").waitFor();
  assert.equal((await (await fetch(`${server}/v1/runs/${run.id}`)).json()).status, "RUN_STATUS_RUNNING");
  await release("middle");
  await completed(run);
  assert.equal(loads, 0);
});

test("two forks show their own versions side by side, in another site's page", async (t) => {
  let frames = "";
  for (const side of ["left", "right"]) {
    await post("/v1/sessions/s:fork", { new_session_id: side });
    await completed(await submit(side, edit("edited", side)));
    frames += `<iframe name="${side}" src="${await urlOf(side)}"></iframe>`;
  }
  const product = createServer((_, answer) => answer.setHeader("content-type", "text/html").end(frames));
  await new Promise((listening) => product.listen(0, "127.0.0.1", listening));
  t.after(() => product.close().closeAllConnections());

  const page = await (await newProfile()).newPage();
  await page.goto(`http://127.0.0.1:${product.address().port}`);
  for (const side of ["left", "right"]) {
    await page.frameLocator(`[name=${side}]`).getByText(`${side} 0`).waitFor();
  }
});
