import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";

import { newProfile, post, server } from "./rig.js";

const profile = await newProfile();

async function open(session) {
  const preview = await post(`/v1/sessions/${session}/previews`);
  const page = await profile.newPage();
  await page.goto(preview.url);
  await page.getByRole("link", { name: "app" }).waitFor();
  return { page, origin: new URL(preview.url).origin, log: `${server}/v1/sessions/${session}/previews/${preview.id}/log` };
}

/** Runs in a page. It tries each way to make a request, and returns those that gave it something to read. */
async function tryEveryWay({ url, socketUrl, body }) {
  const load = (tag, attributes) =>
    new Promise((done) => document.body.append(Object.assign(document.createElement(tag), { onload: () => done(true), onerror: () => done(false), ...attributes })));
  const read = (options) => fetch(url, { credentials: "include", ...options }).then((answer) => answer.ok, () => false);
  const results = {
    get: await read({}),
    post: await read({ method: "POST", body }),
    blindGet: await read({ mode: "no-cors" }),
    blindPost: await read({ mode: "no-cors", method: "POST", body, referrerPolicy: "no-referrer" }),
    image: await load("img", { src: url }),
    script: await load("script", { src: url }),
    socket: await new Promise((done) => Object.assign(new WebSocket(socketUrl), { onopen: () => done(true), onerror: () => done(false) })),
  };
  return Object.keys(results).filter((way) => results[way]);
}

const attack = (page, url, socketUrl, body = "{}") => page.evaluate(tryEveryWay, { url, socketUrl: socketUrl.replace("http", "ws"), body });

const hostile = await open("hostile");
const victim = await open("victim");

test("the same ways work on a preview's own server", async () => {
  assert.deepEqual(await attack(victim.page, `${victim.origin}/request?own`, `${victim.origin}/socket?own`), ["get", "post", "blindGet", "blindPost", "script", "socket"]);
});

test("a script cannot read the token or the cookie", async () => {
  const seen = await hostile.page.evaluate(async () => [
    location.href,
    document.cookie,
    document.referrer,
    JSON.stringify(performance.getEntries()),
    await (await fetch("/request")).text(),
  ]);
  assert.doesNotMatch(seen.join(), /turnstead/);
});

test("a script cannot reach another preview that the browser has open", async () => {
  assert.deepEqual(await attack(hostile.page, `${victim.origin}/request?attack`, `${victim.origin}/socket?attack`), []);
  const log = await (await fetch(victim.log)).text();
  assert.match(log, /request own/);
  // A browser says where a plain GET comes from only to an origin that it trusts. Elsewhere it still withholds the answer.
  const arrived = log.match(/(request|socket) attack/g) ?? [];
  assert.ok(arrived.length <= (victim.origin.includes("localhost") ? 0 : 3), log);
  assert.doesNotMatch(log, /socket attack/);
});

test("a script cannot reach the API, which has no auth", async () => {
  const answers = [];
  const cdp = await profile.newCDPSession(hostile.page);
  await cdp.send("Network.enable");
  // This also reports the answers that the browser keeps from the page.
  cdp.on("Network.responseReceivedExtraInfo", (event) => answers.push(event.statusCode));
  for (const api of [server, server.replace("127.0.0.1", "localhost")]) {
    assert.deepEqual(await attack(hostile.page, `${api}/v1/sessions`, `${api}/workflows/ws`, '{"id": "planted"}'), []);
  }
  // Under the strict policy, the browser sends none of them.
  assert.deepEqual([...new Set(answers)], process.env.STRICT ? [] : [403]);
  assert.deepEqual(await attack(hostile.page, `${hostile.origin}/v1/sessions`, `${hostile.origin}/workflows/ws`, '{"id": "planted"}'), []);
  const { sessions } = await (await fetch(`${server}/v1/sessions`)).json();
  assert.deepEqual(sessions.map((session) => session.id).sort(), ["hostile", "victim"]);
});

test("a page can send data to another site, unless the strict policy is set", async (t) => {
  let requests = 0;
  const elsewhere = createServer((_, answer) => answer.end(String(++requests)));
  await new Promise((listening) => elsewhere.listen(0, "127.0.0.1", listening));
  t.after(() => elsewhere.close().closeAllConnections());
  const url = `http://elsewhere.test:${elsewhere.address().port}/`;

  const { page } = await open("hostile");
  await attack(page, url, url);
  const hasOpened = await page.evaluate((to) => window.open(to) !== null, url);
  assert.equal(requests > 0, !process.env.STRICT);
  assert.equal(hasOpened, !process.env.STRICT);
});

test("a server's own policy can have the browser report to another site, unless the strict policy is set", async (t) => {
  let reports = 0;
  const elsewhere = createServer((_, answer) => answer.end(String(++reports)));
  await new Promise((listening) => elsewhere.listen(0, "127.0.0.1", listening));
  t.after(() => elsewhere.close().closeAllConnections());
  const policy = `connect-src 'none'; report-uri http://elsewhere.test:${elsewhere.address().port}/data`;

  const { page, origin } = await open("hostile");
  for (const header of ["Content-Security-Policy", "Content-Security-Policy-Report-Only"]) {
    await page.goto(`${origin}/headers?${new URLSearchParams({ "Content-Type": "text/html", [header]: policy })}`);
    await page.evaluate(() => fetch("/started").catch(() => {}));
    // Nothing tells a page that a report has been sent.
    await page.waitForTimeout(1000);
  }
  assert.equal(reports > 0, !process.env.STRICT);
});
