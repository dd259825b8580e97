// Signs in with an OpenID provider, by the authorization code flow with PKCE.

import * as oauth from "oauth4webapi";

import type { Credentials, Provider } from "./credentials";
import { base } from "./router";

const key = "turnstead.sign-in";
const redirectUri = location.origin + base;

interface Attempt {
  verifier: string;
  state: string;
  /** The view that the user was going to. */
  returnTo: string;
}

async function discover(provider: Provider) {
  // The server's config allows plain HTTP only on loopback.
  const options = { [oauth.allowInsecureRequests]: provider.issuer.startsWith("http:") };
  const issuer = new URL(provider.issuer);
  const server = await oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, options));
  return { server, options, client: { client_id: provider.clientId } };
}

/** Leaves the page for the provider's. */
export async function begin(provider: Provider): Promise<void> {
  if (!isSecureContext) {
    throw new Error("signing in needs HTTPS: open the console at an https address");
  }
  const { server } = await discover(provider);
  const attempt: Attempt = { verifier: oauth.generateRandomCodeVerifier(), state: oauth.generateRandomState(), returnTo: location.pathname + location.search };
  sessionStorage.setItem(key, JSON.stringify(attempt));
  const to = new URL(server.authorization_endpoint ?? "");
  const parameters = {
    ...provider.parameters,
    response_type: "code",
    client_id: provider.clientId,
    redirect_uri: redirectUri,
    scope: provider.scopes.join(" "),
    state: attempt.state,
    code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: "S256",
  };
  Object.entries(parameters).forEach(([name, value]) => to.searchParams.set(name, value));
  location.assign(to);
}

/** Takes the address to which the provider has sent the user back. */
export async function finish(provider: Provider, answer: URL): Promise<{ credentials: Credentials; returnTo: string }> {
  const attempt = JSON.parse(sessionStorage.getItem(key) ?? "null") as Attempt | null;
  sessionStorage.removeItem(key);
  if (!attempt) {
    throw new Error("this tab has not begun to sign in: try again");
  }
  if (answer.searchParams.has("error")) {
    throw new Error(`the provider has refused: ${answer.searchParams.get("error_description") ?? answer.searchParams.get("error")}`);
  }
  const { server, client, options } = await discover(provider);
  const code = oauth.validateAuthResponse(server, client, answer, attempt.state);
  const response = await oauth.authorizationCodeGrantRequest(server, client, oauth.None(), code, redirectUri, attempt.verifier, options);
  return { credentials: credentialsOf(provider, await oauth.processAuthorizationCodeResponse(server, client, response)), returnTo: attempt.returnTo };
}

export async function renew(provider: Provider, refreshToken: string): Promise<Credentials> {
  const { server, client, options } = await discover(provider);
  const response = await oauth.refreshTokenGrantRequest(server, client, oauth.None(), refreshToken, options);
  return credentialsOf(provider, { refresh_token: refreshToken, ...(await oauth.processRefreshTokenResponse(server, client, response)) });
}

function credentialsOf(provider: Provider, tokens: oauth.TokenEndpointResponse): Credentials {
  const { access_token: token, refresh_token: refreshToken, expires_in: seconds } = tokens;
  return refreshToken && seconds ? { token, renewal: { provider, refreshToken, due: Date.now() + 0.8 * seconds * 1000 } } : { token };
}
