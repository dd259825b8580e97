import { Plus } from "lucide-react";
import { useDeferredValue } from "react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { useCall, usePages } from "../lib/client";
import { cost } from "../lib/format";
import { href, Link, useRoute } from "../lib/router";
import SessionPage from "../session/SessionPage";
import { Choice } from "../ui/Form";
import { type Column, List, Page, Table } from "../ui/Page";
import { Empty } from "../ui/States";
import { SessionStatus, Time } from "../ui/Status";
import { useAgents } from "./agents";
import { NewSession } from "./NewSession";

const { listSessions } = api.SessionService.method;

export function Sessions() {
  const { parts, query } = useRoute();
  // The token of one session can list no others.
  const { caller } = useAccess();
  const id = parts[1] ?? caller.sessionId;
  if (id) {
    return <SessionPage key={id} id={id} />;
  }
  return query.new ? <NewSession /> : <SessionList />;
}

const filters: Record<string, { statuses?: string[]; lastRunStatuses?: api.RunStatus[] }> = {
  "Needs you": { statuses: ["paused"] },
  Running: { statuses: ["running"] },
  Queued: { statuses: ["pending"] },
  Completed: { statuses: ["idle"], lastRunStatuses: [api.RunStatus.COMPLETED] },
  Failed: { statuses: ["idle"], lastRunStatuses: [api.RunStatus.FAILED] },
  Cancelled: { statuses: ["idle"], lastRunStatuses: [api.RunStatus.CANCELLED] },
};

function SessionList() {
  const { query, setQuery } = useRoute();
  const { caller, canOn } = useAccess();
  const agents = useAgents();
  const search = useDeferredValue(query.q?.trim() ?? "");
  const narrowed = { nameContains: search, agentId: query.agent, userId: query.user?.trim(), orderBy: "update_time desc" };
  const sessions = usePages(listSessions, { ...narrowed, ...filters[query.status ?? ""] }, (page) => page.sessions);
  const paused = useCall(listSessions, { ...narrowed, statuses: ["paused"], pageSize: 50 }, { enabled: !query.status });
  const waiting = query.status ? [] : (paused.data?.sessions ?? []);
  const isNarrowed = !!(search || query.status || query.agent || query.user);

  const columns: Column<api.Session>[] = [
    ["Session", (s) => <Link className="name" href={href(["sessions", s.id])}>{s.name || s.id}</Link>],
    ["Status", (s) => <SessionStatus session={s} />],
    ["Agent", (s) => s.agentId],
    ...(sessions.data?.some((s) => s.userId !== caller.userId) ? [["User", (s) => s.userId] satisfies Column<api.Session>] : []),
    ["Cost", (s) => cost(s.costUsd), "number"],
    ["Updated", (s) => <Time of={s.updateTime} />, "number"],
  ];
  const start = canOn("run") && (
    <Link className="button primary" href={href(["sessions"], { new: "1" })}>
      <Plus /> New session
    </Link>
  );

  return (
    <Page title="Sessions" actions={start}>
      <div className="row wrap" role="search">
        <input className="grow" type="search" aria-label="Search by name" placeholder="Search by name" value={query.q ?? ""} onChange={(event) => setQuery({ q: event.target.value })} />
        <Choice label="Status" value={query.status} options={[["", "Any status"], ...Object.keys(filters)]} onChange={(status) => setQuery({ status })} />
        <Choice label="Agent" value={query.agent} options={[["", "Any agent"], ...new Set(agents.data?.map((agent) => agent.id))]} onChange={(agent) => setQuery({ agent })} />
        {!caller.isolated && <input size={12} aria-label="User" placeholder="Any user" value={query.user ?? ""} onChange={(event) => setQuery({ user: event.target.value })} />}
      </div>
      {waiting.length > 0 && (
        <>
          <h2>Waiting for you</h2>
          <Table label="Waiting for you" items={waiting} columns={columns} keyOf={(s) => s.id} />
          <h2>All sessions</h2>
        </>
      )}
      <List
        label="Sessions"
        query={sessions}
        columns={columns}
        keyOf={(s) => s.id}
        empty={isNarrowed ? <Empty title="No session matches" /> : <Empty title="No sessions yet">A session is one conversation with an agent, and the files that it works on.</Empty>}
      />
    </Page>
  );
}
