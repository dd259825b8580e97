// Signs in with a real OpenID provider, whose login page takes any name.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";

import Provider from "oidc-provider";

import { control, server } from "../rig.js";
import { button, field, link, open, sees, turn } from "./page.js";

const issuer = process.env.ISSUER;
const user = ["agents:read", "agents:coder:run", "sessions:read"];
const permissions = { ada: user, bob: user, root: ["agent_os:admin"] };

const provider = new Provider(issuer, {
  clients: [{ client_id: "console", token_endpoint_auth_method: "none", redirect_uris: [`${server}/console/`], grant_types: ["authorization_code", "refresh_token"] }],
  clientBasedCORS: (_, origin) => origin === server,
  pkce: { required: () => true },
  issueRefreshToken: () => true,
  extraTokenClaims: (_, token) => ({ permissions: permissions[token.accountId] }),
  features: {
    resourceIndicators: {
      defaultResource: () => "urn:turnstead",
      useGrantedResource: () => true,
      getResourceServerInfo: () => ({ scope: "", audience: "turnstead", accessTokenFormat: "jwt", accessTokenTTL: 3600 }),
    },
  },
});
// The provider's own pages would load a font from the internet.
provider.use(async (context, next) => {
  await next();
  if (context.type === "text/html") {
    context.body = context.body.replace(/@import url\(.*?\);/g, "");
  }
});
const listener = provider.listen(new URL(issuer).port, "127.0.0.1");
await once(listener, "listening");
after(() => listener.close().closeAllConnections());
// The gateway reads the provider's keys as it starts.
await control("start-gateway");

async function signIn(t, name, path) {
  const page = await open(t, path, { mayCall: [issuer] });
  await button(page, "Sign in with 127.0.0.1").click();
  await page.getByPlaceholder("Enter any login").fill(name);
  await page.getByPlaceholder("and password").fill("any");
  await button(page, "Sign-in").click();
  await button(page, "Continue").click();
  await button(page, "Sign out").waitFor();
  return page;
}

const sectionsOf = (page) => page.getByRole("navigation", { name: "Sections" }).getByRole("link").allInnerTexts();

test("a user comes back to the view that they asked for, and sees only what their token allows", async (t) => {
  const ada = await signIn(t, "ada", "sessions?new=1&message=Ada's+own");
  assert.deepEqual(await sectionsOf(ada), ["Sessions", "Agents", "Usage"]);
  await field(ada, "Agent").getByRole("option").waitFor({ state: "attached" });
  assert.deepEqual(await field(ada, "Agent").getByRole("option").allTextContents(), ["coder"]);
  await button(ada, "Start").click();
  await sees(turn(ada, 1), "completed");
  assert.equal(await ada.getByRole("link", { name: "Terminal" }).or(button(ada, "Delete the session")).count(), 0);

  const bob = await signIn(t, "bob");
  await sees(bob, "No sessions yet");
  await bob.goto(ada.url());
  await sees(bob, "There is no such session");
  await bob.goto(`${server}/console/queue`);
  await sees(bob, "Nothing here");

  const root = await signIn(t, "root", "queue");
  await sees(root.getByRole("row", { name: /Ada's own/ }), "ada");
});

test("a token is renewed before it ends", async (t) => {
  const page = await signIn(t, "ada");
  const token = () => page.evaluate(() => JSON.parse(sessionStorage.getItem("turnstead.credentials")).token);
  const first = await token();
  await page.clock.setSystemTime(Date.now() + 55 * 60_000);
  const hasAnotherToken = (answer) => answer.url().includes("/v1/usage") && answer.request().headers().authorization !== `Bearer ${first}`;
  const [answer] = await Promise.all([page.waitForResponse(hasAnotherToken), link(page, "Usage").click()]);
  assert.equal(answer.status(), 200);
  assert.equal(answer.request().headers().authorization, `Bearer ${await token()}`);
});

test("a refusal by the provider, and an answer that nobody has asked for, are told", async (t) => {
  const page = await open(t, "", { mayCall: [issuer] });
  await button(page, "Sign in with 127.0.0.1").click();
  await link(page, "[ Cancel ]").click();
  await page.getByRole("alert").getByText(/provider has refused/).waitFor();
  await page.goto(`${server}/console/?code=planted&state=planted`);
  await page.getByRole("alert").getByText(/has not begun to sign in/).waitFor();
});
