// Each test breaks the way to the server while a run streams, and compares the page with the run's whole text.

import assert from "node:assert/strict";
import { test } from "node:test";

import { completed, control, get, held, release, submit } from "../rig.js";
import { field, open, sees, turn } from "./page.js";

const offline = "The server does not answer. Reconnecting…";

const outages = {
  "a reload": async (page, meanwhile) => {
    await meanwhile();
    await page.reload();
  },
  "a lost network": async (page, meanwhile) => {
    await page.context().setOffline(true);
    // Chromium lets the streams that are open go on, so the gateway is restarted to end them.
    await control("kill-gateway");
    await control("start-gateway");
    await sees(page, offline);
    await meanwhile();
    await page.context().setOffline(false);
  },
  "a killed gateway": async (page, meanwhile) => {
    await control("kill-gateway");
    await sees(page, offline);
    await meanwhile();
    await control("start-gateway");
  },
};

for (const [name, outage] of Object.entries(outages)) {
  test(`after ${name} the page goes on, with no gap or repeat, and keeps the draft`, async (t) => {
    const id = name.replaceAll(" ", "-");
    const run = await submit(id, "@stream 200", "@run true", `@hold ${id}-1`, "@stream 300", "@run true", `@hold ${id}-2`, "@say The end");
    const page = await open(t, `sessions/${id}`);
    await turn(page, 1).getByText("199 200").waitFor();
    await field(page, "Message").fill("Half a thought");
    await outage(page, async () => {
      await release(`${id}-1`);
      await held(`${id}-2`);
    });
    await turn(page, 1).getByText("299 300").waitFor();
    await release(`${id}-2`);
    await sees(turn(page, 1), "completed");
    await sees(turn(page, 1), "The end");

    const counting = (to) => Array.from({ length: to }, (_, i) => i + 1).join(" ");
    assert.deepEqual(await turn(page, 1).locator(".markdown").allTextContents(), [counting(200), counting(300), "The end"]);
    assert.equal(await field(page, "Message").inputValue(), "Half a thought");
    assert.equal(await page.getByText(offline).count(), 0);
    await completed(run);
  });
}

test("a list catches up with what has ended while the gateway was down", async (t) => {
  await submit("meanwhile", "Ends unseen", "@hold unseen");
  const page = await open(t);
  const row = page.getByRole("row", { name: /Ends unseen/ });
  await sees(row, "running");
  await control("kill-gateway");
  await release("unseen");
  await sees(page, offline);
  await control("start-gateway");
  await sees(row, "completed");
});

test("a message whose answer is lost is sent once", async (t) => {
  await completed(await submit("lossy", "The first"));
  const page = await open(t, "sessions/lossy");
  await sees(turn(page, 1), "completed");
  const loseAnswer = async (route) => {
    await route.fetch();
    await route.abort();
  };
  await page.route(/\/v1\/runs$/, loseAnswer, { times: 1 });
  await field(page, "Message").fill("The second");
  await field(page, "Message").press("Enter");
  await page.waitForFunction(() => document.querySelector("[aria-label=Message]").value === "");
  assert.deepEqual((await get("/v1/runs?session_id=lossy")).runs.map((run) => run.message), ["The second", "The first"]);
});
