// Looks at every view, at two widths and in both themes, on the sessions of test/showcase.

import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { get, post, server } from "../rig.js";
import { button, open } from "./page.js";

const { webhooks } = await get("/v1/webhooks");
await post("/v1/components", { component_type: "agent", config: { id: "summariser", harness: "claude" }, stage: "published", notes: "The first version" });

const click = (name) => (page) => button(page, name).first().click();

/** Each is an address, a text that shows that it has loaded, and what else to do first. */
const views = {
  sessions: ["", "Translate the site"],
  "no-sessions": ["sessions?q=nothing", "No session matches"],
  "new-session": ["sessions?new=1&repo=https://git.example.test/bakery", "Changes the shop's site"],
  "missing-session": ["sessions/none", "There is no such session"],
  conversation: ["sessions/prices", "The hours are below"],
  changes: ["sessions/prices/changes", "Intl.NumberFormat"],
  comment: ["sessions/prices/changes", "It goes with your next message", click("Comment on line 8")],
  push: ["sessions/prices/changes", "Commit message", click("Push")],
  files: ["sessions/prices/files", "serve.pl"],
  file: ["sessions/prices/files?path=style.css", "floralwhite"],
  history: ["sessions/prices/history", "Try a dark look"],
  preview: ["sessions/prices/preview", "ready", (page) => page.frameLocator("iframe").getByText("A baguette and a bun").waitFor()],
  terminal: ["sessions/prices/terminal", "No shell is open"],
  run: ["sessions/prices/run", "Where the time went"],
  delete: ["sessions/prices", "gone for good", click("Delete the session")],
  chart: ["sessions/sales", "Sold each month"],
  approval: ["sessions/cleaning", "The agent asks to use Bash"],
  question: ["sessions/translation", "German"],
  failure: ["sessions/photos", "Resume"],
  team: ["sessions/proofreading", "nothing to change"],
  workflow: ["sessions/release", "ok  page.js"],
  agents: ["agents", "Reads code with Codex"],
  agent: ["agents/summariser", "The first version"],
  schedules: ["schedules", "Europe/Amsterdam"],
  secrets: ["secrets", "git.example.test"],
  webhooks: ["webhooks", "hooks/turnstead"],
  deliveries: [`webhooks/${webhooks[0].id}`, "run.completed"],
  usage: ["usage", "Cost a day"],
  queue: ["queue", "Compress the photos"],
  nodes: ["nodes", "cleaning"],
};

const screens = { desktop: { viewport: { width: 1440, height: 900 } }, phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true } };

async function seriousFaults(page) {
  await page.evaluate(axe.source);
  // A preview's page is not the console's.
  const { violations } = await page.evaluate(() => window.axe.run({ iframes: false }));
  return violations.filter(({ impact }) => ["serious", "critical"].includes(impact)).flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

for (const [screen, options] of Object.entries(screens)) {
  test(`on a ${screen}`, async (t) => {
    const page = await open(t, "", { ...options, reducedMotion: "reduce" });
    for (const [name, [path, text, prepare]] of Object.entries(views)) {
      await t.test(name, async () => {
        await page.goto(`${server}/console/${path}`);
        await prepare?.(page);
        await page.getByText(text).filter({ visible: true }).first().waitFor();
        await page.getByText("Loading…").filter({ visible: true }).first().waitFor({ state: "detached" });
        for (const colorScheme of ["light", "dark"]) {
          await page.emulateMedia({ colorScheme });
          if (process.env.SCREENSHOTS) {
            await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${screen}-${colorScheme}.png` });
          }
          assert.deepEqual(await seriousFaults(page), [], colorScheme);
        }
        const widest = await page.evaluate(() => Math.max(...[...document.querySelectorAll("html, main")].map((box) => box.scrollWidth - box.clientWidth)));
        assert.equal(widest, 0, "the page scrolls sideways");
      });
    }
  });
}

test("/ leads to the console, whose first load has less than 300 KB of script", async (t) => {
  const page = await open(t, "../");
  await page.getByText("Translate the site").first().waitFor();
  assert.equal(page.url(), `${server}/console/`);
  const sizes = await page.evaluate(() => performance.getEntriesByType("resource").flatMap((entry) => (entry.name.endsWith(".js") ? entry.encodedBodySize : [])));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  assert.ok(total > 0 && total < 300_000, String(sizes));
});
