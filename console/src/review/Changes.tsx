import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { Download, GitPullRequest } from "lucide-react";
import { useCallback, useRef, useState } from "react";
import { api } from "turnstead";

import { client, reasonOf, save, useAction, useCall } from "../lib/client";
import { plural } from "../lib/format";
import { useRoute } from "../lib/router";
import { isExecuting, labelOf, useRuns, useSession } from "../session/context";
import { Choice, type Options } from "../ui/Form";
import { Empty, Loading, Problem } from "../ui/States";
import { FileDiff, LineCounts } from "./FileDiff";
import { PushDialog } from "./PushDialog";
import { type Comparison, pathOf, useChanges } from "./useChanges";

/** The feed does not tell of savepoints. */
const savepointPollMs = 2000;

/**
 * The address chooses the diff: `run` for one run's, or else `from` and `to`, each a run or a checkpoint.
 * `other` starts from another session. By default it is the whole session's, with a live run's work so far.
 */
function useComparison() {
  const { query } = useRoute();
  const { sessionId, session } = useSession();
  const runs = useRuns(sessionId).data;
  const live = runs?.find(isExecuting);
  const polled = useCall(api.RunService.method.listRuns, { sessionId, runIds: [live?.id ?? ""], preview: true }, { enabled: !!live, everyMs: savepointPollMs });
  const savepoint = live && polled.data?.runs[0]?.savepoint;
  const toId = query.to ?? (savepoint ? live.id : undefined);
  const comparison: Comparison = query.run ? { runId: query.run } : { fromId: query.from, fromSessionId: query.other, toId };
  const isLive = !!savepoint && (query.run ?? toId) === live.id;
  // An import or a rewind changes the session's time, and the end of a run its status.
  const version = [savepoint?.id, session.updateTime?.seconds, session.updateTime?.nanos, session.status, session.lastRunStatus].join();
  return { comparison, version, isLive, runs: runs ?? [] };
}

export function Changes() {
  const { query, setQuery } = useRoute();
  const { sessionId, canRun, canWrite } = useSession();
  const { comparison, version, isLive, runs } = useComparison();
  const chosen = JSON.stringify([query.run, query.from, query.to, query.other]);
  const { changes, isWhole, error } = useChanges(sessionId, chosen, comparison, version);
  const [isPushing, setPushing] = useState(false);
  const act = useAction();
  const filter = query.filter?.trim().toLowerCase() ?? "";
  const shown = changes.filter((change) => pathOf(change).toLowerCase().includes(filter));

  const turns = runs.filter((run) => run.status === api.RunStatus.COMPLETED || run.savepoint || isExecuting(run));
  const optionsWith = (first: string, id?: string): Options => {
    const unlisted: Options = id && !turns.some((run) => run.id === id) ? [[id, `Checkpoint ${id.slice(-8)}`]] : [];
    return [["", first], ...turns.map((run): [string, string] => [run.id, labelOf(run)]), ...unlisted];
  };
  const download = async () => save("changes.patch", await client.download(api.WorkspaceService.method.diffWorkspace, { sessionId, comparison }));

  return (
    <>
      <div className="toolbar row wrap">
        <Choice
          label="Which changes"
          value={query.run ?? (query.from || query.to || query.other || query.range ? "range" : "")}
          options={[...optionsWith("The whole session", query.run), ["range", query.other ? `Compared with ${query.other}` : "Between two turns…"]]}
          onChange={(value) => setQuery({ run: value === "range" ? "" : value, range: value === "range" ? "1" : "", from: "", to: "", other: "" })}
        />
        {!query.other && (query.from || query.to || query.range) && (
          <>
            <Choice label="From" value={query.from} options={optionsWith("From the start", query.from)} onChange={(from) => setQuery({ from })} />
            <Choice label="To" value={query.to} options={optionsWith("To now", query.to)} onChange={(to) => setQuery({ to })} />
          </>
        )}
        <span className="grow" />
        <button className="icon" aria-label="Download the patch" title="Download the patch" disabled={changes.length === 0} onClick={() => act.mutate(download)}>
          <Download />
        </button>
        {canRun && canWrite && (
          <button onClick={() => setPushing(true)}>
            <GitPullRequest /> Push
          </button>
        )}
      </div>
      {changes.length > 0 && (
        <div className="toolbar row small">
          <span className="nowrap">{isWhole ? plural(changes.length, "file") : "Counting…"}</span>
          {isWhole && <LineCounts changes={changes} />}
          {isLive && <span className="status busy">live</span>}
          <input className="push" type="search" aria-label="Filter by path" placeholder="Filter by path" value={query.filter ?? ""} onChange={(event) => setQuery({ filter: event.target.value })} />
        </div>
      )}
      <Problem error={act.error} />
      {reasonOf(error) === "checkpoint_not_found" ? (
        <Empty title="Nothing to compare">A run has files to show once it has completed or taken a savepoint, and until they expire.</Empty>
      ) : (
        <Problem error={error} />
      )}
      {shown.length > 0 && <FileDiffs key={chosen + filter} changes={shown} otherSession={query.other} />}
      {shown.length === 0 && !error && (isWhole ? <Empty title={filter ? "No path matches" : "No changes"}>{!filter && "Files that git ignores are left out."}</Empty> : <Loading />)}
      {isPushing && <PushDialog onClose={() => setPushing(false)} />}
    </>
  );
}

/** Only the files near the screen are rendered, and only those are read. */
function FileDiffs({ changes, otherSession }: { changes: api.ListChangesResponse[]; otherSession?: string }) {
  const box = useRef<HTMLDivElement>(null);
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  // A file in which the user has typed stays rendered, since it may hold half a comment.
  const [typedIn, setTypedIn] = useState<string[]>([]);
  const rangeExtractor = useCallback(
    (range: Range) => {
      const kept = typedIn.map((path) => changes.findIndex((change) => pathOf(change) === path)).filter((index) => index >= 0);
      return [...new Set([...defaultRangeExtractor(range), ...kept])].sort((a, b) => a - b);
    },
    [typedIn, changes],
  );
  const keep = (path: string) => setTypedIn(typedIn.includes(path) ? typedIn : [...typedIn, path]);
  const virtualizer = useVirtualizer({
    rangeExtractor,
    count: changes.length,
    getScrollElement: () => box.current,
    getItemKey: (i) => pathOf(changes[i]!),
    estimateSize: () => 200,
    overscan: 2,
  });
  return (
    <div ref={box} className="scroll" tabIndex={0} role="group" aria-label="Changed files">
      <div className="virtual" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ key, index, start }) => (
          <div key={key} ref={virtualizer.measureElement} data-index={index} style={{ top: start }} onChange={() => keep(String(key))}>
            <FileDiff change={changes[index]!} otherSession={otherSession} chosen={toggled[String(key)]} onToggle={(isOpen) => setToggled({ ...toggled, [String(key)]: isOpen })} />
          </div>
        ))}
      </div>
    </div>
  );
}
