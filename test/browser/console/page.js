// Opens the console, and holds every test to what must be true of any of its pages.

import assert from "node:assert/strict";

import { newProfile, server } from "../rig.js";

/**
 * Returns a page of the console, in a profile of its own that ends with the test. The test fails if the page
 * throws, breaks its content security policy, or calls any host but its server and those in `mayCall`.
 */
export async function open(t, path = "", { mayCall = [], ...options } = {}) {
  const profile = await newProfile({ viewport: { width: 1440, height: 900 }, ...options });
  const page = await profile.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => {
    const { origin, hostname } = new URL(request.url());
    const isPreview = hostname.endsWith(".localhost") && request.frame() !== page.mainFrame();
    if (!isPreview && ![server, ...mayCall].includes(origin)) {
      faults.push(`it has called ${request.url()}`);
    }
  });
  t.after(async () => {
    if (!t.passed) {
      t.diagnostic(`The page at ${page.url()}:\n${await page.locator("main").ariaSnapshot()}`);
    }
    await profile.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${server}/console/${path}`);
  return page;
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name, exact: true });
export const field = (within, label) => within.getByLabel(label, { exact: true });
export const turn = (page, number) => page.getByRole("article", { name: `Run ${number}`, exact: true });

/** Waits until an element with exactly this text is shown. */
export const sees = (within, text) => within.getByText(text, { exact: true }).filter({ visible: true }).first().waitFor();

export async function send(page, ...lines) {
  await field(page, "Message").fill(lines.join("\n"));
  await field(page, "Message").press("Enter");
  await page.waitForFunction(() => document.querySelector("[aria-label=Message]").value === "");
}

/** Answers the dialog that is open, and waits for it to close. */
export async function confirm(page, verb) {
  await button(page.getByRole("dialog"), verb).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}
