import { api } from "turnstead";

import { client, useAction, useCall, usePages } from "../lib/client";
import { duration, plural } from "../lib/format";
import { href, Link, useRoute } from "../lib/router";
import { confirmCancel } from "../session/Outcome";
import { confirm } from "../ui/Dialog";
import { Choice } from "../ui/Form";
import { Figures, List, Page } from "../ui/Page";
import { Empty, Loaded, Problem } from "../ui/States";
import { isOpen, Status, statusName, Time } from "../ui/Status";

const tickets = api.TicketService.method;
const { PENDING, RUNNING, PAUSED, COMPLETED, FAILED, CANCELLED } = api.RunStatus;

const filters: Record<string, api.RunStatus[]> = {
  Open: [PENDING, RUNNING, PAUSED],
  Queued: [PENDING],
  Running: [RUNNING],
  Paused: [PAUSED],
  Failed: [FAILED],
  Cancelled: [CANCELLED],
  Completed: [COMPLETED],
};

const canRequeue = ({ status }: { status: api.RunStatus }) => status === FAILED || status === CANCELLED;
const requeue = (runId: string) => client.call(tickets.requeueTicket, { runId, clearCancellation: true });
const cancel = (runId: string) => client.call(api.RunService.method.cancelRun, { runId });

export default function Queue() {
  const { query, setQuery } = useRoute();
  const statuses = filters[query.status ?? ""];
  const filter = { statuses, userId: query.user?.trim() };
  const list = usePages(tickets.listTickets, filter, (page) => page.tickets);
  const stats = useCall(tickets.getQueueStats, {}, { everyMs: 10_000 });
  const counting = useAction();

  // It acts on all that match when the user asks, on every page, and on none that come later.
  const confirmAll = async (verb: string, consequence: string, action: (runId: string) => Promise<unknown>, order: string) => {
    const ids: string[] = [];
    for await (const page of client.pages(tickets.listTickets, { ...filter, pageSize: 1000, orderBy: order })) {
      ids.push(...page.tickets.map((ticket) => ticket.runId));
    }
    const actOnAll = async (isWanted: () => boolean) => {
      while (ids.length > 0 && isWanted()) {
        await action(ids[0]!);
        ids.shift();
      }
    };
    confirm({ title: `${verb} ${plural(ids.length, "run")}?`, consequence, verb: `${verb} them`, action: actOnAll });
  };
  // While a filter changes, the list still has the earlier one's runs.
  const first = statuses && !list.isPlaceholderData && list.data?.[0];
  const actions = first && (
    <>
      {isOpen(first) && <button onClick={() => counting.mutate(() => confirmAll("Cancel", "Their sessions go back to how they were before them.", cancel, "create_time desc"))}>Cancel all</button>}
      {canRequeue(first) && <button onClick={() => counting.mutate(() => confirmAll("Requeue", "Each starts again from its beginning, at its user's cost.", requeue, "create_time"))}>Requeue all</button>}
    </>
  );

  return (
    <Page title="Queue">
      <Loaded query={stats}>
        {(known) => (
          <Figures
            figures={[
              ["Queued", known.pending],
              ["Running", known.running],
              ["Paused", known.paused],
              ["Failed", known.failed],
              ["Longest wait", known.oldestPendingAgeSeconds === undefined ? "None" : duration(known.oldestPendingAgeSeconds * 1000)],
            ]}
          />
        )}
      </Loaded>
      <div className="row wrap">
        <Choice label="Status" value={query.status} options={[["", "Any status"], ...Object.keys(filters)]} onChange={(status) => setQuery({ status })} />
        <input size={12} aria-label="User" placeholder="Any user" value={query.user ?? ""} onChange={(event) => setQuery({ user: event.target.value })} />
        <span className="grow" />
        {actions}
      </div>
      <Problem error={counting.error} />
      <List
        label="Runs"
        query={list}
        keyOf={(ticket) => ticket.runId}
        empty={<Empty title="No run matches" />}
        columns={[
          [
            "Run",
            (ticket) => (
              <>
                <Link className="name" href={href(["sessions", ticket.sessionId, "run"], { run: ticket.runId })}>
                  {ticket.message.split("\n")[0] || ticket.runId}
                </Link>
                {ticket.failure && <p className="muted small">{ticket.failure.reason}</p>}
              </>
            ),
          ],
          ["Status", (ticket) => <Status>{ticket.status === PAUSED ? "paused" : statusName(ticket.status)}</Status>],
          ["Agent", (ticket) => ticket.agentId],
          ["User", (ticket) => ticket.userId],
          ["Submitted", (ticket) => <Time of={ticket.createTime} />, "number"],
          ["", (ticket) => <Action ticket={ticket} />],
        ]}
      />
    </Page>
  );
}

function Action({ ticket }: { ticket: api.Ticket }) {
  if (isOpen(ticket)) {
    return <button onClick={() => confirmCancel({ id: ticket.runId, status: ticket.status })}>Cancel</button>;
  }
  const consequence = "It starts again from its beginning, at the back of its session, and repeats whatever it has done.";
  return canRequeue(ticket) && <button onClick={() => confirm({ title: "Requeue this run?", consequence, verb: "Requeue", action: () => requeue(ticket.runId) })}>Requeue</button>;
}
