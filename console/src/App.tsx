import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api } from "turnstead";

import { CallerContext } from "./lib/access";
import { queries, useCall } from "./lib/client";
import { credentials, type Settings } from "./lib/credentials";
import { base } from "./lib/router";
import { useStore } from "./lib/store";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";
import { Loaded } from "./ui/States";

export function App() {
  const settings = useQuery({
    queryKey: ["settings"],
    queryFn: async () => (await (await fetch(`${base}settings.json`)).json()) as Settings,
    staleTime: "static",
    retry: 5,
  });
  const isSignedIn = useStore(credentials) !== null;
  return <Loaded query={settings}>{(known) => (known.auth === "none" || isSignedIn ? <SignedIn /> : <SignIn settings={known} />)}</Loaded>;
}

function SignedIn() {
  const caller = useCall(api.AgentService.method.getCaller, {});
  // Whoever signs in next must see nothing of this user's.
  useEffect(() => () => queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "settings" }), []);
  return (
    <Loaded query={caller}>
      {(known) => (
        <CallerContext value={known}>
          <Shell />
        </CallerContext>
      )}
    </Loaded>
  );
}
