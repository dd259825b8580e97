// Times pages for test/bench. Each line of its input is an address, a tab and a selector, and it
// answers with the milliseconds from the start of the navigation until the page shows that element.

import { createInterface } from "node:readline";

import { launch } from "./chromium.js";

const browser = await launch();
const profile = await browser.newContext({ viewport: { width: 1440, height: 900 } });
for await (const line of createInterface({ input: process.stdin })) {
  const [address, selector] = line.split("\t");
  const page = await profile.newPage();
  await page.goto(address, { waitUntil: "commit" });
  const shown = await page.waitForFunction((wanted) => document.querySelector(wanted) && performance.now(), selector, { timeout: 120_000 });
  console.log(await shown.jsonValue());
  await page.close();
}
await browser.close();
