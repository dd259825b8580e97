import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, Turnstead } from "turnstead";

import { type Provider, type Settings, signIn } from "./lib/credentials";
import { base, navigate, useTitle } from "./lib/router";
import { Checkbox, Field, valuesOf } from "./ui/Form";
import { Loading, Problem } from "./ui/States";

/** The token is tried first, so that a wrong one is refused here, with the server's reason. */
async function check(token: string): Promise<void> {
  if (/[^ -~]/.test(token)) {
    throw new Error("that has a character which no key or token has: copy it again");
  }
  await new Turnstead({ server: location.origin, token }).call(api.AgentService.method.getCaller, {});
}

async function finishWithProvider(provider: Provider): Promise<void> {
  const answer = new URL(location.href);
  navigate(base, { replace: true });
  const { credentials, returnTo } = await (await import("./lib/oidc")).finish(provider, answer);
  await check(credentials.token);
  navigate(returnTo, { replace: true });
  signIn(credentials);
}

async function signInWithPasted({ token = "", remember }: Record<string, string>): Promise<void> {
  const bare = token.replace(/^Bearer\s+/i, "").replace(/^(["'])(.*)\1$/, "$2");
  await check(bare);
  signIn({ token: bare }, remember ? localStorage : sessionStorage);
}

export function SignIn({ settings: { auth, oidc } }: { settings: Settings }) {
  useTitle("Sign in");
  const { mutate, error, isPending } = useMutation({ mutationFn: (step: () => Promise<void>) => step() });
  useEffect(() => {
    if (oidc && new URLSearchParams(location.search).has("state")) {
      mutate(() => finishWithProvider(oidc));
    }
  }, [oidc, mutate]);

  return (
    <main className="sign-in">
      <form
        className="card stack"
        onSubmit={(event) => {
          const values = valuesOf(event);
          mutate(() => signInWithPasted(values));
        }}
      >
        <h1 className="brand">
          <img src={`${base}icon.svg`} alt="" /> Turnstead
        </h1>
        {oidc && (
          <button type="button" className="primary" onClick={() => mutate(async () => (await import("./lib/oidc")).begin(oidc))}>
            Sign in with {new URL(oidc.issuer).hostname}
          </button>
        )}
        <Field label={auth === "jwt" ? "Token" : "Key"} name="token" type="password" required autoFocus={!oidc} autoComplete="current-password" />
        <Checkbox name="remember" label="Stay signed in on this device" />
        <button className={oidc ? "" : "primary"}>Sign in</button>
        {isPending && <Loading />}
        <Problem error={error} />
      </form>
    </main>
  );
}
