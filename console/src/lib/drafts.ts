// What a user has typed and not yet sent. It is kept by user, so that it outlasts an expired token and is not shown to the next who signs in.

import type { api } from "turnstead";

import { useAccess } from "./access";
import { forgetStored, useStored } from "./store";

const prefixOf = (caller: api.Caller) => `drafts.${JSON.stringify([caller.userId, caller.sessionId])}.`;

export function useDraft<T>(name: string) {
  return useStored<T>(prefixOf(useAccess().caller) + name);
}

export function forgetDrafts(caller: api.Caller): void {
  forgetStored(prefixOf(caller));
}
