// One stream tells of every change, and whatever shows the changed thing is read again.

import type { Query } from "@tanstack/react-query";
import { useEffect } from "react";
import type { api } from "turnstead";

import { queries, sleep, streams } from "./client";
import { href, navigate } from "./router";
import { useIsVisible } from "./store";

/** These lists show many sessions. Any other query is of the one session that its request names. */
const acrossSessions = ["ListSessions", "ListTickets", "GetQueueStats", "ListNodes"];
const ofOneSession = ["GetSession", "ListRuns", "ListCheckpoints", "ListPreviews", "ListFiles"];

/** Spaces out the reads on a busy server. */
const refreshGapMs = 250;
/** A token that may not read the feed gets its views read again this often. */
const pollMs = 10_000;

const changed = new Set<string>();
const everything = "";
let isRefreshing = false;

/** Reads again in rounds, each of which waits for the last, so that a slow network is not overrun. */
async function refresh(sessionId: string): Promise<void> {
  changed.add(sessionId);
  if (isRefreshing) {
    return;
  }
  isRefreshing = true;
  while (changed.size > 0) {
    const sessions = new Set(changed);
    changed.clear();
    const predicate = ({ queryKey: [name, request], state }: Query) => {
      const named = (request as { sessionId?: string } | undefined)?.sessionId ?? "";
      const isOfChanged = ofOneSession.includes(name as string) && (sessions.has(everything) || sessions.has(named));
      return isOfChanged || acrossSessions.includes(name as string) || name === "ListForks" || (sessions.has(everything) && state.status === "error");
    };
    // A read that is under way may have begun before the change.
    if (queries.isFetching({ predicate })) {
      await queries.invalidateQueries({ predicate }, { cancelRefetch: false });
    }
    await queries.invalidateQueries({ predicate });
    await sleep(refreshGapMs);
  }
  isRefreshing = false;
}

const notices: Record<string, string> = { "run.paused": "A run needs you", "run.failed": "A run has failed", "run.completed": "A run has completed" };

function notify({ type, sessionId, agentId }: api.FeedItem): void {
  const title = notices[type];
  if (title && document.hidden && Notification.permission === "granted") {
    new Notification(title, { body: agentId, tag: sessionId }).onclick = () => {
      focus();
      navigate(href(["sessions", sessionId]));
    };
  }
}

async function follow(signal: AbortSignal, notifies: boolean): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const item of streams.feed({}, { signal })) {
        // Each connection begins with a bare cursor, and what came before it is caught up with.
        void refresh(item.sessionId);
        if (notifies) {
          notify(item);
        }
      }
    } catch {
      if (!signal.aborted) {
        void refresh(everything);
        await sleep(pollMs);
      }
    }
  }
}

/** Keeps every view current. A hidden tab follows the feed only for its notifications. */
export function useFeed(notifies: boolean): void {
  const isWanted = useIsVisible() || notifies;
  useEffect(() => {
    if (!isWanted) {
      return;
    }
    const following = new AbortController();
    void follow(following.signal, notifies);
    return () => following.abort();
  }, [isWanted, notifies]);
}
