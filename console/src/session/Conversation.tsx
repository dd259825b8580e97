import { useEffect, useRef } from "react";
import { api } from "turnstead";

import { Empty, Loaded, More } from "../ui/States";
import { useRuns, useSession } from "./context";
import { Turn } from "./Turn";

/** The scrolling box lays itself out from the bottom. So it stays at the end while a run streams, and does not jump when earlier runs load. */
export function Conversation() {
  const { sessionId } = useSession();
  const runs = useRuns(sessionId);
  const box = useRef<HTMLDivElement>(null);
  const newest = runs.data?.[0];
  useEffect(() => {
    box.current?.scrollTo({ top: 0 });
  }, [newest?.id]);
  const lastStarted = runs.data?.find((run) => run.status !== api.RunStatus.PENDING);
  // A page full of queued runs would hide the one that is at work, or that waits for a person.
  const { fetchNextPage } = runs;
  const needsMore = runs.data?.at(-1)?.status === api.RunStatus.PENDING && runs.hasNextPage && !runs.isFetching && !runs.isError;
  useEffect(() => {
    if (needsMore) {
      void fetchNextPage();
    }
  }, [needsMore, fetchNextPage]);

  return (
    <div ref={box} className="turns" tabIndex={0} role="group" aria-label="Runs">
      <div className="stack">
        <More query={runs} label="Show earlier runs" />
        <Loaded query={runs}>
          {(known) =>
            known.length === 0 ? (
              <Empty title="No runs yet">A fork or an import has its files, and a fork's agent remembers the conversation up to it.</Empty>
            ) : (
              known.toReversed().map((run) => <Turn key={run.id} run={run} isLatest={run === lastStarted} />)
            )
          }
        </Loaded>
      </div>
    </div>
  );
}
