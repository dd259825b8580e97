import { GitPullRequest } from "lucide-react";
import { api } from "turnstead";

import { client, useAction } from "../lib/client";
import { between, dollars, duration, indentJson, isWebAddress, plural } from "../lib/format";
import { Link } from "../lib/router";
import { Code } from "../ui/Code";
import { confirm } from "../ui/Dialog";
import { Problem } from "../ui/States";
import { isOpen, Status, statusName, Time } from "../ui/Status";
import { useSession } from "./context";

const runs = api.RunService.method;

const waits: Record<string, string> = {
  session: "It starts after the runs above.",
  user_limit: "You have as many runs going as you may. It starts when one of them ends.",
  slot: "The server is busy. It starts when a run ends.",
  computer: "Every node is full. It starts when a computer is free, or a node is added.",
  node: "No node is up. An operator should look at sandboxd and its engine.",
  retry: "It will be tried again shortly.",
};

const stops: Record<string, string> = {
  interrupted: "interrupted",
  max_turns: "stopped at its limit of steps",
  max_budget: "stopped at its budget",
  max_tokens: "stopped at its limit of tokens",
};

export function confirmCancel(run: { id: string; status: api.RunStatus }): void {
  const hasBegun = run.status !== api.RunStatus.PENDING;
  confirm({
    title: "Cancel this run?",
    consequence: hasBegun ? "The session goes back to how it was before it. The run keeps its last savepoint, if it has one, and can be resumed from that." : "It is taken out of the queue.",
    verb: "Cancel the run",
    action: () => client.call(runs.cancelRun, { runId: run.id }),
  });
}

/** The foot of a run: what it waits for, or how it has ended and what can be done about that. */
export function Outcome({ run, isLatest, changes }: { run: api.Run; isLatest: boolean; changes?: api.FileChanges }) {
  const { canRun, hrefOf } = useSession();
  const act = useAction();
  const changed = changes?.files.length ?? 0;
  const canResume = canRun && isLatest && !isOpen(run) && run.status !== api.RunStatus.COMPLETED && run.savepoint !== undefined;
  const resume = canResume && (
    <button className="primary" disabled={act.isPending} onClick={() => act.mutate(() => client.call(runs.resumeRun, { runId: run.id }))}>
      Resume
    </button>
  );
  return (
    <>
      {run.structuredOutput && <Code text={indentJson(run.structuredOutput)} language="json" />}
      {[run.pushed, ...run.steps.map((step) => step.pushed)].map((pushed, i) => pushed && <Pushed key={i} pushed={pushed} />)}
      {run.status === api.RunStatus.FAILED && <Problem error={run.failure}>{resume}</Problem>}
      <div className="outcome row wrap small muted">
        <Status>{stops[run.stopReason] ?? (run.exitCode ? `exit code ${run.exitCode}` : statusName(run.status))}</Status>
        {run.status === api.RunStatus.PENDING && <span className="grow">{waits[run.waitingFor]}</span>}
        {run.status === api.RunStatus.PENDING && canRun && <button onClick={() => confirmCancel(run)}>Cancel</button>}
        {run.endTime && run.startTime && <span>{duration(between(run.startTime, run.endTime))}</span>}
        {!!run.usage?.costUsd && <span>{dollars(run.usage.costUsd)}</span>}
        <Time of={run.endTime} />
        {changed > 0 && <Link href={hrefOf("changes", { run: run.id })}>{changes?.truncated ? `Over ${plural(changed, "file")}` : plural(changed, "file")} changed</Link>}
        {run.savepoint && !isOpen(run) && changed === 0 && <Link href={hrefOf("changes", { run: run.id })}>Work so far</Link>}
        {run.status !== api.RunStatus.PENDING && <Link href={hrefOf("run", { run: run.id })}>Details</Link>}
        {run.status === api.RunStatus.CANCELLED && resume}
      </div>
      <Problem error={act.error} />
    </>
  );
}

function Pushed({ pushed }: { pushed: api.Pushed }) {
  return (
    <p className="note good">
      <GitPullRequest />
      <span>
        <code>{pushed.branch}</code> is at <code>{pushed.commit.slice(0, 8)}</code>.{" "}
        {isWebAddress(pushed.pullRequestUrl) && (
          <a href={pushed.pullRequestUrl} target="_blank" rel="noreferrer">
            Pull request #{String(pushed.pullRequestNumber)}
          </a>
        )}
      </span>
    </p>
  );
}
