import assert from "node:assert/strict";
import { test } from "node:test";

import { completed, newProfile, server, submit } from "../rig.js";
import { open, sees, turn } from "./page.js";

const tag = "<img src=x onerror=window.ran=1>";
const chart = { type: "bar", title: tag, data: [{ x: tag, y: 1 }], config: { y: { label: tag, color: "url(http://elsewhere.test/)" } }, xKey: "x", yKeys: ["y"] };
const says = [
  "<script>window.ran = 1</script>",
  `Within a line: ${tag} <iframe src=//elsewhere.test/></iframe>`,
  "![secret](http://elsewhere.test/?secret) ![own](/v1/sessions) [script](javascript:window.ran=1) [data](data:text/html,x) [inside](/v1/sessions) [site](https://elsewhere.test/)",
  "```chart",
  JSON.stringify(chart),
  "```",
  "```chart",
  '{"type": "pie", "data": [null, {"a": {}}], "nameKey": "a", "valueKey": "__proto__"}',
  "```",
  "The end",
];
await completed(await submit("s", tag, `@run echo '${tag}' | tee '${tag}' page.html; echo '<svg onload="window.ran=1"/>' > picture.svg`, ...says.map((line) => `@say ${line}`)));

async function assertHarmless(page) {
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.equal(await page.locator("main").locator("img, script, iframe, [onerror], [onload]").count(), 0);
}

test("an agent's text stays text", async (t) => {
  const page = await open(t, "sessions/s");
  await sees(turn(page, 1), "The end");
  await turn(page, 1).locator("figure svg").first().waitFor();
  await turn(page, 1).locator(".tool .summary").click();
  await sees(turn(page, 1), "[image: secret]");
  await sees(page.getByRole("region", { name: tag }), tag);
  assert.deepEqual(await page.locator(".markdown a").evaluateAll((links) => links.map((link) => [link.href, link.rel])), [["https://elsewhere.test/", "noreferrer"]]);
  await assertHarmless(page);
});

test("so do its files, and a session's name", async (t) => {
  for (const [path, text] of [["sessions/s/files?path=page.html", "onerror"], ["sessions/s/files?path=picture.svg", "onload"], ["sessions", "onerror"], ["queue", "onerror"]]) {
    const page = await open(t, path);
    await page.locator(path.includes("files") ? ".panel pre" : "table").getByText(text).first().waitFor();
    await assertHarmless(page);
  }
});

test("the policy would stop what got into the page all the same", async () => {
  const page = await (await newProfile()).newPage();
  await page.goto(`${server}/console/`);
  const refused = await page.evaluate(async () => {
    const directives = new Set();
    const all = new Promise((done) => document.addEventListener("securitypolicyviolation", (event) => directives.add(event.effectiveDirective).size === 4 && done()));
    document.body.insertAdjacentHTML("beforeend", "<img src=http://elsewhere.test/ onerror=window.ran=1><iframe src=http://elsewhere.test/></iframe>");
    await fetch("http://elsewhere.test/").catch(() => undefined);
    await all;
    return [...directives].sort();
  });
  assert.deepEqual(refused, ["connect-src", "frame-src", "img-src", "script-src-attr"]);
});
