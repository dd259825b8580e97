import { GitFork } from "lucide-react";
import { useRef, useState } from "react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { client, useCall, usePages } from "../lib/client";
import { bytes } from "../lib/format";
import { href, Link, navigate } from "../lib/router";
import { useAgents } from "../sessions/agents";
import { confirm, Dialog } from "../ui/Dialog";
import { Field, Select } from "../ui/Form";
import { Empty, Loaded, More } from "../ui/States";
import { Status, Time } from "../ui/Status";
import { labelOf, useSession } from "./context";

const workspaces = api.WorkspaceService.method;

/** The session's checkpoints, newest first, each with the forks that began at it. */
export default function History() {
  const { sessionId } = useSession();
  const { caller } = useAccess();
  const checkpoints = usePages(workspaces.listCheckpoints, { sessionId }, (page) => page.checkpoints);
  const { origin, forks = [] } = useCall(workspaces.listForks, { sessionId }, { enabled: !caller.sessionId }).data ?? {};
  const runIds = checkpoints.data?.flatMap((checkpoint) => checkpoint.runId || []).slice(0, 100) ?? [];
  const runs = useCall(api.RunService.method.listRuns, { sessionId, runIds, preview: true, pageSize: 100 }, { enabled: runIds.length > 0 }).data?.runs;
  const elsewhere = forks.filter((fork) => !checkpoints.data?.some((checkpoint) => checkpoint.id === fork.checkpointId));

  const titleOf = (checkpoint: api.Checkpoint) => {
    const run = runs?.find((known) => known.id === checkpoint.runId);
    if (checkpoint.origin === api.CheckpointOrigin.FORK) {
      return "Forked";
    }
    return checkpoint.origin === api.CheckpointOrigin.IMPORT ? "The files to start from" : run ? labelOf(run) : "A run";
  };

  return (
    <div className="scroll pad stack">
      <Loaded query={checkpoints}>
        {(known) =>
          known.length === 0 ? (
            <Empty title="No checkpoints yet">Each run that completes saves the files and the conversation.</Empty>
          ) : (
            <ol className="timeline">
              {known.map((checkpoint) => (
                <li key={checkpoint.id} data-current={checkpoint.recoveryPoint}>
                  <Entry checkpoint={checkpoint} title={titleOf(checkpoint)} />
                  {checkpoint.origin === api.CheckpointOrigin.FORK && origin && <Relative id={origin.originId} label="The original" />}
                  <Forks forks={forks.filter((fork) => fork.checkpointId === checkpoint.id)} />
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
      <More query={checkpoints} />
      {checkpoints.data && elsewhere.length > 0 && (
        <>
          <h2>Forks of other points</h2>
          <Forks forks={elsewhere} />
        </>
      )}
      {forks.length > 1 && <CompareForks forks={forks} />}
    </div>
  );
}

function Entry({ checkpoint, title }: { checkpoint: api.Checkpoint; title: string }) {
  const { sessionId, canWrite, canRun, canExec, hrefOf } = useSession();
  const [isForking, setForking] = useState(false);
  const at = checkpoint.id;
  const rewind = () =>
    confirm({
      title: "Rewind to this turn?",
      consequence: "The next run starts from its files and its conversation. Later turns stay in the history, so you can go forward again while they are kept.",
      verb: "Rewind",
      action: () => client.call(workspaces.rewindSession, { sessionId, checkpointId: at }),
    });
  return (
    <>
      <p className="row">
        <strong className="clip">{title}</strong>
        {checkpoint.recoveryPoint && <Status>current</Status>}
      </p>
      <div className="row wrap small muted">
        <Time of={checkpoint.createTime} />
        <span>{bytes(checkpoint.sizeBytes)}</span>
        {checkpoint.origin === api.CheckpointOrigin.RUN && <Link href={hrefOf("changes", { run: checkpoint.runId })}>Changes</Link>}
        <Link href={hrefOf("files", { at })}>Files</Link>
        {canRun && <Link href={hrefOf("preview", { at })}>Preview</Link>}
        {canExec && <Link href={hrefOf("terminal", { at })}>Terminal</Link>}
        <span className="grow" />
        {canWrite && !checkpoint.recoveryPoint && <button onClick={rewind}>Rewind</button>}
        {canWrite && <button onClick={() => setForking(true)}>Fork</button>}
      </div>
      {isForking && <ForkDialog checkpointId={at} onClose={() => setForking(false)} />}
    </>
  );
}

function ForkDialog({ checkpointId, onClose }: { checkpointId: string; onClose: () => void }) {
  const { session, sessionId } = useSession();
  const agents = useAgents().data ?? [];
  // If only the naming fails, a second try must not make a second fork.
  const made = useRef<string>(undefined);
  const fork = async ({ name, agentId }: Record<string, string>) => {
    const id = (made.current ??= (await client.call(workspaces.forkSession, { sessionId, checkpointId, agentId })).id);
    await client.call(api.SessionService.method.updateSession, { session: { id, name }, updateMask: { paths: ["name"] } });
    navigate(href(["sessions", id]));
  };
  const others = [...new Set(agents.map((agent) => agent.id))].filter((id) => id !== session.agentId);
  return (
    <Dialog title="Fork at this turn" verb="Fork" onSubmit={fork} onClose={onClose}>
      <p>A new session starts from this turn's files and conversation. This one stays as it is.</p>
      <Field label="Name" name="name" required defaultValue={`Fork of ${session.name || session.id}`} />
      <Select label="Agent" name="agentId" options={[["", session.agentId], ...others]} hint="An agent with another harness gets only the files." />
    </Dialog>
  );
}

function Forks({ forks }: { forks: api.Fork[] }) {
  return forks.map((fork) => <Relative key={fork.sessionId} id={fork.sessionId} label={fork.name || fork.sessionId} />);
}

function Relative({ id, label }: { id: string; label: string }) {
  const { hrefOf } = useSession();
  return (
    <p className="relative row small">
      <GitFork />
      <Link className="clip grow" href={href(["sessions", id, "history"])}>
        {label}
      </Link>
      <Link href={hrefOf("changes", { other: id })}>Compare</Link>
    </p>
  );
}

function CompareForks({ forks }: { forks: api.Fork[] }) {
  const options = forks.map((fork): [string, string] => [fork.sessionId, fork.name || fork.sessionId]);
  const [from, setFrom] = useState(forks[1]?.sessionId);
  const [to, setTo] = useState(forks[0]?.sessionId ?? "");
  return (
    <div className="card stack">
      <h2>Compare two forks</h2>
      <div className="row wrap bottom">
        <Select label="From" options={options} value={from} onChange={(event) => setFrom(event.target.value)} />
        <Select label="To" options={options} value={to} onChange={(event) => setTo(event.target.value)} />
        <Link className="button" href={href(["sessions", to, "changes"], { other: from })}>
          Show the diff
        </Link>
      </div>
    </div>
  );
}
