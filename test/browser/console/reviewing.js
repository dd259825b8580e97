import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { completed, get, held, release, submit } from "../rig.js";
import { button, confirm, field, link, open, sees, send, turn } from "./page.js";

const runs = [];
for (const script of ["seq 3 > 'a b.txt'; echo first > index.html", "echo second > index.html", "mkdir src; echo third > src/new.txt"]) {
  runs.push(await submit("s", `@run ${script}`));
  await completed(runs.at(-1));
}

/** Waits until the diff has these files, and no other. */
const showsFiles = (page, ...paths) => page.waitForFunction((wanted) => [...document.querySelectorAll("section.file")].map((file) => file.ariaLabel).join() === wanted, paths.join());

async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return [download.suggestedFilename(), await readFile(await download.path(), "utf8")];
}

test("the diff is the session's, a run's, or that between two turns, and each has an address", async (t) => {
  const page = await open(t, "sessions/s/changes");
  await showsFiles(page, "a b.txt", "index.html", "src/new.txt");
  await link(turn(page, 2), "1 file changed").click();
  await showsFiles(page, "index.html");
  await sees(page.locator(".line.deleted"), "first");
  const [, patch] = await downloaded(page, button(page, "Download the patch"));
  assert.match(patch, /^-first\n\+second$/m);

  await field(page, "Which changes").selectOption("range");
  await field(page, "From").selectOption(runs[0].id);
  await page.reload();
  await showsFiles(page, "index.html", "src/new.txt");
});

test("a diff hides neither the end of a long line nor a character that reorders text", async (t) => {
  await completed(await submit("hidden", String.raw`@run printf 'a\342\200\256b\n%03000d the end\n' 0 > tricky.txt`));
  const page = await open(t, "sessions/hidden/changes");
  await sees(page.locator("section.file"), "a\\u{202e}b");
  await button(page, "Show the whole line").click();
  await page.locator("section.file").getByText(/^0{3000} the end$/).waitFor();
});

test("files are browsed and downloaded at any turn", async (t) => {
  const page = await open(t, "sessions/s/files");
  const panel = page.getByRole("region", { name: "Files" });
  await panel.getByRole("link", { name: /index\.html/ }).click();
  await sees(panel, "second");
  await field(page, "At which turn").selectOption(runs[0].id);
  await sees(panel, "first");
  assert.deepEqual(await downloaded(page, button(page, "Download")), ["index.html", "first\n"]);
});

test("a preview and a terminal show any turn", async (t) => {
  const page = await open(t, "sessions/s/preview");
  await sees(page.frameLocator("iframe"), "second");
  await field(page, "At which turn").selectOption(runs[0].id);
  await sees(page.frameLocator("iframe"), "first");

  await link(page.getByRole("navigation", { name: "Views of the session" }), "Terminal").click();
  await button(page, "Open a shell").click();
  await page.locator(".xterm-rows").getByText("$").waitFor();
  await page.keyboard.type("kept=$(cat index.html); echo $kept-$((6*7))\n");
  await page.getByText("second-42").waitFor();
  await page.reload();
  await page.getByText("second-42").waitFor();
  await page.keyboard.type("echo $kept-again; exit 3\n");
  await page.getByText("second-again").waitFor();
  await page.getByRole("status").getByText(/3/).waitFor();
});

test("a run's details have its phases, its model and its raw events", async (t) => {
  const page = await open(t, `sessions/s/run?run=${runs[0].id}`);
  await sees(page, "The agent at work");
  await page.getByRole("table", { name: "Models" }).getByText(/claude/).waitFor();
  const [, lines] = await downloaded(page, button(page, "Download the events"));
  const indexes = lines.trim().split("\n").map((line) => JSON.parse(line).index ?? 0);
  assert.deepEqual(indexes, [...Array((await get(`/v1/runs/${runs[0].id}`)).event_count).keys()]);
});

test("comments on lines outlast a reload, and go as the next message", async (t) => {
  const page = await open(t, "sessions/s/changes");
  const file = page.getByRole("region", { name: "a b.txt" });
  await button(file, "Comment on line 2").click();
  await button(file, "Comment on line 3").click({ modifiers: ["Shift"] });
  await file.getByRole("textbox").fill("Spell these out");
  await button(file, "Add comment").click();
  await page.reload();
  await link(page, "1 comment").waitFor();
  await send(page, "Nearly there.");
  await sees(turn(page, 4), "completed");
  const { runs: [newest] } = await get("/v1/runs?session_id=s");
  assert.match(newest.message, /^Nearly there\.\n[^]*a b\.txt[^]*2[^]*3[^]*Spell these out/);
  assert.equal(await link(page, "1 comment").count(), 0);
});

test("any turn is forked or rewound to, and two forks are compared", async (t) => {
  const page = await open(t);
  const first = page.getByRole("listitem").filter({ hasText: "#1" });
  const history = page.url() + "sessions/s/history";
  for (const name of ["left", "right"]) {
    await page.goto(history);
    await button(first, "Fork").click();
    await field(page, "Name").fill(name);
    await confirm(page, "Fork");
    await page.getByRole("heading", { name, exact: true }).waitFor();
    await send(page, `@run echo ${name} >> index.html`);
    await sees(turn(page, 1), "completed");
  }
  await page.goto(history);
  await link(first, "left").waitFor();
  await link(page, "Show the diff").click();
  await showsFiles(page, "index.html");
  await sees(page.locator(".line.deleted"), "left");
  await sees(page.locator(".line.added"), "right");

  await page.goto(history);
  await button(first, "Rewind").click();
  await confirm(page, "Rewind");
  await sees(first, "current");
  await link(page.getByRole("navigation", { name: "Views of the session" }), "Changes").click();
  await showsFiles(page, "a b.txt", "index.html");
});

test("half a comment keeps its text and its line while the agent works, and while it is scrolled away", async (t) => {
  await completed(await submit("moving", "@run echo mine > a.txt; for i in $(seq 40); do seq 20 > z$i; done"));
  const page = await open(t, "sessions/moving/changes");
  const file = page.getByRole("region", { name: "a.txt" });
  await button(file, "Comment on line 1").click();
  await file.getByRole("textbox").fill("Half");
  await submit("moving", "@run sed -i '1i above' a.txt; echo new > b.txt", "@hold moving");
  await held("moving");
  await page.getByRole("region", { name: "b.txt" }).waitFor();
  await release("moving");
  await sees(turn(page, 2), "completed");

  await page.getByRole("group", { name: "Changed files" }).evaluate((box) => box.scrollTo(0, 6000));
  await page.getByRole("region", { name: "b.txt" }).waitFor({ state: "detached" });
  await button(file, "Add comment").click();
  await send(page, "Done.");
  const { runs: [newest] } = await get("/v1/runs?session_id=moving");
  assert.match(newest.message, /> \+mine\nHalf$/);
});

test("a comment that is added while a message is on its way is kept for the next", async (t) => {
  await completed(await submit("slow", "@run echo one > a.txt"));
  const page = await open(t, "sessions/slow/changes");
  let letGo;
  const mayGo = new Promise((resolve) => (letGo = resolve));
  await page.route(/\/v1\/runs$/, (route) => mayGo.then(() => route.continue()));
  const sent = send(page, "First");
  await page.locator("[aria-label=Message][readonly]").waitFor();
  await button(page, "Comment on line 1").click();
  await page.getByRole("region", { name: "a.txt" }).getByRole("textbox").fill("Later");
  await button(page, "Add comment").click();
  letGo();
  await sent;
  await sees(turn(page, 2), "completed");
  assert.equal(await link(page, "1 comment").count(), 1);
});
