import { Paperclip } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState } from "react";
import { api } from "turnstead";

import { reasonOf, useCall } from "../lib/client";
import { bytes } from "../lib/format";
import { Link } from "../lib/router";
import { Loading, Problem } from "../ui/States";
import { BlockView } from "./BlockView";
import { titleOf, useSession } from "./context";
import { Decisions } from "./Decisions";
import { blocksOf, fold } from "./fold";
import { useLog } from "./log";
import { Outcome } from "./Outcome";

/** A list cuts a run's message to this. */
const previewLength = 280;
/** A long run shows its last blocks, and so many more with each click. */
const blocksAtOnce = 60;

/** One run: what was asked, what the agent did, and how it ended. */
export const Turn = memo(function Turn({ run, isLatest }: { run: api.Run; isLatest: boolean }) {
  const element = useRef<HTMLElement>(null);
  const isNear = useHasComeNear(element) || isLatest;
  const log = useLog(run, isNear);
  // Events can have expired, and watching them needs a scope that reading the run does not.
  const hasNoLog = ["events_expired", "permission_denied"].includes(reasonOf(log.error));
  const isCut = [...run.message].length >= previewLength;
  // Without its events, a run is read again whenever it has changed.
  const whole = useCall(api.RunService.method.getRun, { runId: run.id }, { enabled: isNear && (isCut || hasNoLog), version: hasNoLog ? run.eventCount : undefined }).data;
  const blocks = useMemo(() => (hasNoLog ? blocksOf(whole ?? run) : fold(log.events)), [hasNoLog, whole, run, log.events]);
  const [shown, setShown] = useState(blocksAtOnce);
  const isLive = run.status === api.RunStatus.RUNNING;
  // The run in a list lacks its changed files, which its last event has.
  const last = log.events.at(-1)?.kind;

  return (
    <article ref={element} className="turn" aria-label={`Run ${run.sessionSeq}`}>
      <Request run={run} message={whole?.message ?? run.message} />
      {blocks.length > shown && (
        <button className="more" onClick={() => setShown(shown + 5 * blocksAtOnce)}>
          Show earlier steps ({(blocks.length - shown).toLocaleString("en")})
        </button>
      )}
      {!log.error && run.eventCount > 0 && (log.events.length === 0 || (!log.isWhole && blocks.length <= shown)) && (isNear ? <Loading /> : <div className="unread" />)}
      {blocks.slice(-shown).map((block) => (
        <BlockView key={block.key} block={block} isLive={isLive} isLast={block === blocks.at(-1)} />
      ))}
      {!hasNoLog && <Problem error={log.error} />}
      {run.status === api.RunStatus.PAUSED && <Decisions run={run} />}
      <Outcome run={run} isLatest={isLatest} changes={last?.case === "completed" ? last.value.changedFiles : whole?.changedFiles} />
    </article>
  );
});

/** A run's events are read only once it is about to be scrolled into view. */
function useHasComeNear(element: React.RefObject<HTMLElement | null>): boolean {
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const root = element.current?.closest(".turns");
    const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && setNear(true), { root, rootMargin: "400px" });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, [element]);
  return isNear;
}

function Request({ run, message }: { run: api.Run; message: string }) {
  const { hrefOf } = useSession();
  const isPlain = !run.push && message !== "";
  return (
    <div className="request">
      <p className={`verbatim ${run.command ? "mono" : ""}`}>{isPlain ? (run.command ? "$ " : "") + message : titleOf(run)}</p>
      {run.attachments.length > 0 && (
        <div className="row wrap">
          {run.attachments.map(({ name, sizeBytes }) => (
            <Link key={name} className="chip" href={hrefOf("files", { at: run.id, path: `.agno/uploads/${run.id}/${name}` })}>
              <Paperclip /> {name} <span className="muted">{bytes(sizeBytes)}</span>
            </Link>
          ))}
        </div>
      )}
    </div>
  );
}
