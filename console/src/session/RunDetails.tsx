import { toJsonString } from "@bufbuild/protobuf";
import { Download } from "lucide-react";
import { useState } from "react";
import { api } from "turnstead";

import { save, useCall } from "../lib/client";
import { between, cost, count, duration, indentJson, tokens } from "../lib/format";
import { useRoute } from "../lib/router";
import { Code } from "../ui/Code";
import { Fold } from "../ui/Fold";
import { Choice } from "../ui/Form";
import { Figures, Table } from "../ui/Page";
import { Empty, Loaded, Problem } from "../ui/States";
import { Status, statusName } from "../ui/Status";
import { labelOf, useRuns, useSession } from "./context";
import { useLog } from "./log";

const eventsAtOnce = 200;

const starts: Record<string, string> = { spare: "a spare computer", parked: "its parked disk", cached: "the disk of its cached setup" };

export default function RunDetails() {
  const { query, setQuery } = useRoute();
  const { sessionId } = useSession();
  const runs = useRuns(sessionId);
  const listed = runs.data ?? [];
  const runId = query.run ?? listed[0]?.id;
  const found = useCall(api.RunService.method.listRuns, { sessionId, runIds: [runId ?? ""], preview: true }, { enabled: !!runId });
  if (!runId) {
    return <Loaded query={runs}>{() => <Empty title="No runs yet" />}</Loaded>;
  }
  const choices = [...listed, ...(found.data?.runs ?? []).filter((run) => !listed.some((other) => other.id === run.id))];
  return (
    <>
      <div className="toolbar row">
        <Choice label="Which run" value={runId} options={choices.map((run) => [run.id, labelOf(run)])} onChange={(run) => setQuery({ run })} />
      </div>
      <div className="scroll pad stack">
        <Loaded query={found}>{({ runs: [run] }) => (run ? <Details key={run.id} run={run} /> : <Empty title="This session has no such run" />)}</Loaded>
      </div>
    </>
  );
}

function Details({ run }: { run: api.Run }) {
  const log = useLog(run);
  const counted = log.events.findLast((event) => event.kind.case === "usage")?.kind.value as api.Usage | undefined;
  const usage = run.endTime ? run.usage : counted;
  const sandbox = run.metadata?.sandbox;
  return (
    <>
      <Figures
        figures={[
          ["Status", <Status>{statusName(run.status)}</Status>],
          ["Took", run.endTime ? duration(between(run.createTime, run.endTime)) : "…"],
          ["Tokens", count(tokens(usage))],
          ["Cost", cost(usage?.costUsd)],
        ]}
      />
      <Problem error={run.failure} />
      {run.metadata?.timing && <Phases timing={run.metadata.timing} />}
      {usage && tokens(usage) > 0 && <Models usage={usage} />}
      <Tools events={log.events} />
      <p className="muted small verbatim">
        Run <code>{run.id}</code>, attempt {run.attempt}
        {sandbox?.generation ? `, on ${sandbox.resumed ? "a warm computer" : (starts[run.metadata?.timing?.start ?? ""] ?? "a new computer")}` : ""}
        {run.componentVersion ? `, with version ${run.componentVersion} of ${run.agentId}` : ""}
      </p>
      <Problem error={log.error} />
      <Events run={run} events={log.events} isWhole={log.isWhole} />
    </>
  );
}

function Phases({ timing }: { timing: api.Timing }) {
  const all: [string, number][] = [
    ["In the queue", timing.queueMs],
    ["Getting a computer", timing.computerMs],
    ["Restoring files", timing.restoreMs],
    ["Clone and setup", timing.prepareMs],
    ["The agent at work", timing.harnessMs],
    ["Saving", timing.captureMs + timing.publishMs],
  ];
  const phases = all.filter(([, ms]) => ms >= 0.5);
  const total = phases.reduce((sum, [, ms]) => sum + ms, 0);
  const startOf = (index: number) => phases.slice(0, index).reduce((sum, [, ms]) => sum + ms, 0);
  return (
    <>
      <h2>Where the time went</h2>
      <dl className="phases small">
        {phases.map(([name, ms], i) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd className="track">
              <span style={{ marginLeft: `${(99 * startOf(i)) / total}%`, width: `${(99 * ms) / total}%` }} />
            </dd>
            <dd className="number">{duration(ms)}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

function Models({ usage }: { usage: api.Usage }) {
  const divided = Object.entries(usage.byModel);
  return (
    <>
      <h2>Models</h2>
      <Table
        label="Models"
        items={divided.length > 0 ? divided : [[usage.models.join(", "), usage] satisfies [string, api.Usage]]}
        keyOf={([model]) => model}
        columns={[
          ["Model", ([model]) => model],
          ["Input", ([, used]) => count(used.inputTokens), "number"],
          ["Cached", ([, used]) => count(used.cacheReadTokens + used.cacheWriteTokens), "number"],
          ["Output", ([, used]) => count(used.outputTokens), "number"],
          ["Cost", ([, used]) => cost(used.costUsd), "number"],
        ]}
      />
    </>
  );
}

function Tools({ events }: { events: api.RunEvent[] }) {
  const starts = new Map<string, api.RunEvent>();
  const tools = new Map<string, { calls: number; failed: number; ms: number }>();
  for (const event of events) {
    const { kind } = event;
    if (kind.case === "toolStarted") {
      starts.set(kind.value.id, event);
    } else if (kind.case === "toolCompleted") {
      const { calls = 0, failed = 0, ms = 0 } = tools.get(kind.value.name) ?? {};
      tools.set(kind.value.name, { calls: calls + 1, failed: failed + Number(kind.value.isError), ms: ms + between(starts.get(kind.value.id)?.createTime, event.createTime) });
    }
  }
  return (
    tools.size > 0 && (
      <>
        <h2>Tools</h2>
        <Table
          label="Tools"
          items={[...tools]}
          keyOf={([name]) => name}
          columns={[
            ["Tool", ([name]) => name],
            ["Calls", ([, tool]) => tool.calls, "number"],
            ["Failed", ([, tool]) => tool.failed, "number"],
            ["Time", ([, tool]) => duration(tool.ms), "number"],
          ]}
        />
      </>
    )
  );
}

const jsonOf = (event: api.RunEvent) => toJsonString(api.RunEventSchema, event, { useProtoFieldName: true });
const kindOf = (event: api.RunEvent) => event.kind.case?.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`) ?? "unknown";

function Events({ run, events, isWhole }: { run: api.Run; events: api.RunEvent[]; isWhole: boolean }) {
  const { query, setQuery } = useRoute();
  const [shown, setShown] = useState(eventsAtOnce);
  const matching = query.kind ? events.filter((event) => kindOf(event) === query.kind) : events;
  const download = () => save(`${run.id}.jsonl`, new Blob(events.map((event) => `${jsonOf(event)}\n`)));
  return (
    <>
      <div className="row">
        <h2 className="grow">Events</h2>
        <Choice label="Kind of event" value={query.kind} options={[["", "All kinds"], ...new Set(events.map(kindOf))]} onChange={(kind) => setQuery({ kind })} />
        <button className="icon" aria-label="Download the events" title="Download the events" disabled={!isWhole} onClick={download}>
          <Download />
        </button>
      </div>
      <div>
        {matching.slice(0, shown).map((event) => (
          <Fold
            key={event.index}
            className="quiet mono small"
            summary={
              <>
                <span className="index">{event.index}</span> <span className="grow">{kindOf(event)}</span> +{duration(between(run.createTime, event.createTime))}
              </>
            }
          >
            <EventJson event={event} />
          </Fold>
        ))}
      </div>
      {matching.length > shown && (
        <button className="more" onClick={() => setShown(shown + 5 * eventsAtOnce)}>
          Show more ({(matching.length - shown).toLocaleString("en")} left)
        </button>
      )}
    </>
  );
}

function EventJson({ event }: { event: api.RunEvent }) {
  return <Code text={indentJson(jsonOf(event))} language="json" />;
}
