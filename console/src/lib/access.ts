import { createContext, useContext } from "react";
import type { api } from "turnstead";

export const CallerContext = createContext<api.Caller>(undefined as never);

export interface Access {
  caller: api.Caller;
  /** Whether the token has a scope such as `secrets:read` for anything at all. This only hides what would be refused; the server decides. */
  can: (scope: string) => boolean;
  /** The same for an action on an agent, a team or a workflow, or on one of them. */
  canOn: (action: "read" | "run" | "exec", of?: { componentType: string; agentId: string }) => boolean;
}

export function useAccess(): Access {
  const caller = useContext(CallerContext);
  const has = (resource: string, action: string, id?: string) =>
    caller.admin ||
    caller.scopes.some((scope) => {
      const parts = scope.split(":");
      const target = parts.slice(1, -1).join(":");
      return parts[0] === resource && parts.at(-1) === action && (id === undefined || ["", "*", id].includes(target));
    });
  return {
    caller,
    can: (scope) => has(...(scope.split(":") as [string, string])),
    canOn: (action, of) => {
      const types = of?.componentType ? [of.componentType] : ["agent", "team", "workflow"];
      return (action === "read" || !caller.readOnly) && types.some((type) => has(`${type}s`, action, of?.agentId || undefined));
    },
  };
}
