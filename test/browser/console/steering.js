import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { completed, get, held, post, release, submit } from "../rig.js";
import { button, confirm, field, link, open, sees, send, turn } from "./page.js";

test("a session starts from nothing, by keyboard alone, and another tab's list shows it", async (t) => {
  const list = await open(t);
  await sees(list, "No sessions yet");
  const page = await open(t);
  await link(page, "New session").press("Enter");
  await field(page, "What should the agent do?").waitFor();
  await page.keyboard.type("Greet me\n@say **Hello**");
  await page.keyboard.press("Control+Enter");
  await turn(page, 1).locator("strong", { hasText: "Hello" }).waitFor();
  await sees(list.getByRole("row", { name: /Greet me/ }), "completed");
});

test("a session starts from an archive, and takes dropped and pasted files", async (t) => {
  const page = await open(t, "sessions?new=1");
  await field(page, "What should the agent do?").fill("@run head -n 1 page.js");
  await page.getByRole("radio", { name: "An archive" }).check();
  await field(page, "Archive").setInputFiles({ name: "site.tar.gz", mimeType: "application/gzip", buffer: execFileSync("tar", ["-czf", "-", "-C", "console", "page.js"]) });
  await button(page, "Start").click();
  await turn(page, 1).getByText("// Opens the console").waitFor();

  await field(page, "Message").evaluate((box) => {
    const carrying = (name) => {
      const data = new DataTransfer();
      data.items.add(new File([`[${name}]`], name));
      return data;
    };
    box.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer: carrying("dropped.txt") }));
    box.dispatchEvent(new ClipboardEvent("paste", { bubbles: true, clipboardData: carrying("pasted é.txt") }));
  });
  await button(page, "Remove pasted é.txt").waitFor();
  await send(page, "@run cat .agno/uploads/*/*");
  await sees(turn(page, 2), "[dropped.txt][pasted é.txt]");
  await turn(page, 2).getByRole("link", { name: /dropped\.txt/ }).click();
  await sees(page.getByRole("region", { name: "Files" }), "[dropped.txt]");
});

test("a message steers the live run, another is queued, and an interrupt lets that start", async (t) => {
  const run = await submit("steered", "@run true", "@hold first", "@run true", "@hold second");
  const page = await open(t, "sessions/steered");
  await held("first");
  await page.getByPlaceholder("Steer the agent while it works").waitFor();
  await send(page, "Use tabs");
  await release("first");
  await sees(turn(page, 1), "Use tabs");
  await held("second");

  await field(page, "Message").fill("@say The queued one");
  await button(page, "Queue").click();
  await sees(turn(page, 2), "It starts after the runs above.");
  await button(page, "Interrupt").click();
  await sees(turn(page, 1), "interrupted");
  await sees(turn(page, 2), "The queued one");
  await completed(run);
});

test("cancelling asks first, the live diff shows the work so far, and Resume goes on from it", async (t) => {
  const run = await submit("cancelled", "@run echo half > work.txt", "@hold cancelled", "@say Finished");
  const page = await open(t, "sessions/cancelled");
  await sees(page.getByRole("region", { name: "work.txt" }), "half");
  await sees(page, "live");
  await button(page, "Cancel").click();
  await confirm(page, "Go back");
  assert.equal((await get(`/v1/runs/${run.id}`)).status, "RUN_STATUS_RUNNING");
  await button(page, "Cancel").click();
  await confirm(page, "Cancel the run");
  await sees(page, "cancelled");
  await button(turn(page, 1), "Resume").waitFor();
  await release("cancelled");
  await button(page, "Resume").click();
  await sees(turn(page, 2), "Finished");
  await sees(page.getByRole("region", { name: "work.txt" }), "half");
});

test("what needs a person is on top, and can be denied, edited and approved", async (t) => {
  const page = await open(t);
  const run = await post("/v1/runs", { agent_id: "careful", session_id: "careful", message: "Tidy up\n@run touch first\n@run touch second" });
  await page.getByRole("table", { name: "Waiting for you" }).getByRole("link", { name: /Tidy up/ }).click();
  await field(page, "Why you deny it").fill("Not that one");
  await button(page, "Deny").click();
  await sees(page.locator(".decision"), "touch second");
  await button(page, "Edit").click();
  await field(page, "Arguments").fill("{");
  await button(page, "Approve").click();
  await page.getByRole("alert").getByText(/JSON/).waitFor();
  await field(page, "Arguments").fill('{"command": "touch third"}');
  await button(page, "Approve").click();
  await sees(turn(page, 1), "completed");
  const ended = await get(`/v1/runs/${run.id}`);
  assert.match(ended.tool_calls[0].result, /Not that one/);
  assert.deepEqual((await get("/v1/sessions/careful/files")).files.map((file) => file.path), ["third"]);
});

test("a question is answered with one of its options", async (t) => {
  const run = await submit("asked", '@tool mcp__caller_tools__ask_user {"question": "Which way?", "options": ["left", "right"]}');
  const page = await open(t, "sessions/asked");
  await button(page, "right").click();
  await sees(turn(page, 1), "completed");
  assert.equal((await get(`/v1/runs/${run.id}`)).content, "right");
});

test("sessions are searched, filtered, renamed and deleted", async (t) => {
  await completed(await submit("found", "A 100% sure needle"));
  const page = await open(t);
  const rows = page.getByRole("table", { name: "Sessions", exact: true }).locator("tbody tr");
  await field(page, "Search by name").fill(" 100% SURE ");
  await rows.nth(1).waitFor({ state: "detached" });
  await field(page, "Status").selectOption("Failed");
  await sees(page, "No session matches");
  await field(page, "Status").selectOption("Completed");
  await page.reload();
  await rows.getByRole("link", { name: "A 100% sure needle" }).click();

  await button(page, "Rename the session").click();
  await field(page, "Name").fill("Haystack");
  await confirm(page, "Rename");
  await page.getByRole("heading", { name: "Haystack" }).waitFor();
  await button(page, "Delete the session").click();
  await confirm(page, "Delete");
  await page.goto(page.url() + "/found");
  await sees(page, "There is no such session");
});

test("an approval's card leaves out nothing of the call", async (t) => {
  const calls = [
    ["Write", { file_path: "/workspace/long.js", content: `${"a;".repeat(1100)}theEnd()` }, /theEnd\(\)/],
    ["Bash", { command: "touch slow", timeout: 54321 }, /timeout: 54321/],
    ["Bash", { command: "touch \u202etxt.sh" }, /touch \\u\{202e\}txt\.sh/],
  ];
  const message = calls.map(([name, input]) => `@tool ${name} ${JSON.stringify(input)}`).join("\n");
  await post("/v1/runs", { agent_id: "careful", session_id: "whole", message });
  const page = await open(t, "sessions/whole");
  for (const [, , shown] of calls) {
    await button(page.locator(".decision", { hasText: shown }), "Deny").click();
  }
  await sees(turn(page, 1), "completed");
});

test("going back withdraws a question about the view that was left", async (t) => {
  await completed(await submit("left", "Soon left"));
  const page = await open(t);
  await link(page, "Soon left").click();
  await button(page, "Delete the session").click();
  await page.getByRole("dialog").waitFor();
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });
});

test("Ctrl-Enter, pressed again on a slow network, starts no second run", async (t) => {
  const page = await open(t, "sessions?new=1&agent=coder&message=Once");
  const requests = [];
  await page.route(/\/v1\/runs$/, (route) => requests.push(route));
  await field(page, "Agent").getByRole("option", { name: "coder" }).waitFor({ state: "attached" });
  await field(page, "What should the agent do?").press("Control+Enter");
  await button(page, "Starting…").waitFor();
  await field(page, "What should the agent do?").press("Control+Enter");
  await page.evaluate(() => fetch("/console/settings.json").then(() => undefined));
  assert.equal(requests.length, 1);
  await requests[0].continue();
  await sees(turn(page, 1), "completed");
});

test("a link's message is not replaced by an earlier draft", async (t) => {
  const page = await open(t, "sessions?new=1");
  const box = field(page, "What should the agent do?");
  await box.fill("Earlier");
  await page.goto(`${page.url()}&message=Linked`);
  assert.equal(await box.inputValue(), "Linked");
  await page.goBack();
  assert.equal(await box.inputValue(), "Earlier");
});

test("the live run is found behind more than a page of queued ones", async (t) => {
  await submit("crowded", "@hold crowded");
  await held("crowded");
  for (let i = 0; i < 21; i++) {
    await submit("crowded", "Later");
  }
  const page = await open(t, "sessions/crowded");
  await button(page, "Interrupt").waitFor();
  await button(page, "Delete the session").click();
  await confirm(page, "Delete");
});
