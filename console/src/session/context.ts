import { createContext, useContext } from "react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { usePages } from "../lib/client";
import { href } from "../lib/router";

export const SessionContext = createContext<api.Session>(undefined as never);

/** The session that the page shows, what the token may do in it, and the addresses of its views. */
export function useSession() {
  const session = useContext(SessionContext);
  const { can, canOn } = useAccess();
  return {
    session,
    sessionId: session.id,
    canRun: canOn("run", session),
    canExec: canOn("exec", session),
    canWrite: can("sessions:write"),
    hrefOf: (tab: string, parameters?: Record<string, string | undefined>) => href(["sessions", session.id, tab], parameters),
  };
}

/** A session's runs, newest first, with their texts cut short. */
export function useRuns(sessionId: string) {
  return usePages(api.RunService.method.listRuns, { sessionId, preview: true, pageSize: 20 }, (page) => page.runs);
}

export function isExecuting(run: api.Run): boolean {
  return run.status === api.RunStatus.RUNNING || run.status === api.RunStatus.PAUSED;
}

/** What a run was asked to do, on one line. */
export function titleOf(run: api.Run): string {
  if (run.push) {
    return `Push ${run.push.branch}`;
  }
  return run.message.trim().split("\n")[0] || (run.resumedRunId ? "Resume" : "No message");
}

export function labelOf(run: api.Run): string {
  return `#${run.sessionSeq} ${titleOf(run).replace(/^(.{48}).+/u, "$1…")}`;
}
