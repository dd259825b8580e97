import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { completed, get, held, post, release, submit } from "../rig.js";
import { button, confirm, field, link, open, sees, turn } from "./page.js";

test("the queue cancels a run and requeues it, and its computer and its cost are shown", async (t) => {
  await submit("queued", "Slow work", "@usage 1000000 0", "@hold slow");
  await held("slow");
  const page = await open(t, "nodes");
  await sees(page.getByRole("table", { name: "Computers" }).getByRole("row", { name: /queued/ }), "running");

  await link(page, "Queue").click();
  const row = page.getByRole("row", { name: /Slow work/ });
  await button(row, "Cancel").click();
  await confirm(page, "Cancel the run");
  await button(row, "Requeue").waitFor();
  await release("slow");
  await button(row, "Requeue").click();
  await confirm(page, "Requeue");
  await sees(row, "completed");

  await link(page, "Usage").click();
  await field(page, "Grouped by").selectOption("agent");
  const { totals } = await get("/v1/usage");
  assert.ok(totals[0].usage.cost_usd >= 3);
  await sees(page.getByRole("row", { name: /coder/ }), `$${totals[0].usage.cost_usd.toFixed(2)}`);
});

test("going back stops the cancelling of all runs", async (t) => {
  const first = await submit("many", "@hold many");
  await held("many");
  await submit("many", "@say Second");
  const page = await open(t, "queue?status=Open");
  const cancels = [];
  await page.route(/cancel/i, (route) => cancels.push(route));
  await button(page, "Cancel all").click();
  await Promise.all([page.waitForRequest(/cancel/i), button(page, "Cancel them").click()]);
  await button(page, "Go back").click();
  await page.locator("dialog").waitFor({ state: "detached" });
  await cancels[0].continue();
  await page.getByRole("row", { name: /Second/ }).waitFor({ state: "detached" });
  await release("many");
  await completed(first);
  assert.equal(cancels.length, 1);
});

test("a node is drained and opened again", async (t) => {
  const page = await open(t, "nodes");
  await button(page, "Drain").click();
  await confirm(page, "Drain");
  await sees(page, "draining");
  await button(page, "Open again").click();
  await sees(page, "up");
});

test("the editor shows the server's errors, keeps what was typed, and makes versions", async (t) => {
  const page = await open(t, "agents?new=1");
  await field(page, "Settings").fill("id: mine\nharness: claude\nclaude: {modle: haiku}\n");
  await button(page, "Publish").click();
  await page.getByRole("alert").getByText(/modle.*model/i).waitFor();
  await page.reload();
  assert.match(await field(page, "Settings").inputValue(), /modle/);
  await field(page, "Settings").fill("\ufeffid: mine\r\nharness: claude\r\nclaude:\r\n  model: haiku\r\n");
  await button(page, "Publish").click();
  await link(page, "Version 1").waitFor();

  await field(page, "Settings").fill("id: mine\nharness: claude\nclaude: {model: opus}\n");
  await post("/v1/components/mine/versions", { config: { harness: "codex" }, stage: "published" });
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await link(page, "Version 2").waitFor();
  await button(page, "Publish").click();
  await page.getByRole("alert").getByText(/saved version 2 meanwhile/).waitFor();
  assert.match(await field(page, "Settings").inputValue(), /opus/);
  await button(page, "Publish").click();
  await sees(page.getByRole("row", { name: /Version 3/ }), "current");
  await button(page.getByRole("row", { name: /Version 1/ }), "Make current").click();
  await sees(page.getByRole("row", { name: /Version 1/ }), "current");
  assert.equal((await get("/v1/agents")).agents.find((agent) => agent.id === "mine").model, "haiku");
});

test("a schedule is made, paused, run now and deleted", async (t) => {
  const page = await open(t, "schedules");
  await button(page, "New schedule").click();
  await field(page, "Agent").selectOption("coder");
  await field(page, "Message").fill("@say On time");
  await field(page, "When").fill("now and then");
  await button(page, "Save").click();
  await page.getByRole("alert").getByText(/cron/i).waitFor();
  await field(page, "When").fill("@yearly");
  await confirm(page, "Save");
  await button(page, "Pause").click();
  await sees(page, "paused");
  await button(page, "Run now").click();
  await sees(turn(page, 1), "On time");
  await page.goBack();
  await button(page, "Delete").click();
  await confirm(page, "Delete");
  await sees(page, "No schedules");
});

test("a webhook's deliveries are listed and replayed", async (t) => {
  const receiver = createServer((_, answer) => answer.end());
  await once(receiver.listen(process.env.RECEIVER.split(":")[1], "127.0.0.1"), "listening");
  t.after(() => receiver.close().closeAllConnections());
  const page = await open(t, "webhooks");
  await button(page, "New webhook").click();
  await field(page, "URL").fill(`http://${process.env.RECEIVER}/hook`);
  await confirm(page, "Add");
  await page.getByText(/^whsec_/).waitFor();
  await page.getByRole("link", { name: /\/hook$/ }).click();
  await completed(await submit("told", "Tell of this"));
  const row = page.getByRole("row", { name: /run\.completed/ }).first();
  await sees(row, "delivered");
  await Promise.all([once(receiver, "request"), button(row, "Replay").click()]);
});

test("a secret is stored and deleted, and its value is never shown", async (t) => {
  const page = await open(t, "secrets");
  await button(page, "New secret").click();
  await field(page, "Name").fill("npm");
  await field(page, "Value").fill("a-dummy-value");
  await field(page, "Hosts").fill("one.example.test, two.example.test");
  await confirm(page, "Store");
  await sees(page, "one.example.test, two.example.test");
  assert.doesNotMatch(await page.content(), /a-dummy-value/);
  await button(page, "Delete").click();
  await confirm(page, "Delete");
  await sees(page, "No secrets");
});
