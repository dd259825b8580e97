import { useEffect, useState } from "react";
import type { api } from "turnstead";

import { reasonOf, sleep, streams } from "../lib/client";
import { Store, useIsVisible, useStore } from "../lib/store";
import { isExecuting } from "./context";

/** A long run shows this many of its last events at once, and gets the earlier ones afterwards. */
const firstEvents = 300;
/** Events come faster than a page needs to be drawn. */
const drawGapMs = 50;
const retryMs = 3000;

export interface LogState {
  /** In order, with no gap or repeat. */
  events: api.RunEvent[];
  /** Whether they begin with the run's first. */
  isWhole: boolean;
  error?: Error;
}

/** One run's events. Each is kept by its index, so a stream can be ended and opened again at any time. */
class RunLog {
  readonly state: Store<LogState>;
  #events: api.RunEvent[] = [];
  #start: number;
  #isDrawDue = false;

  constructor(
    private readonly runId: string,
    eventCount: number,
  ) {
    this.#start = Math.max(0, eventCount - firstEvents);
    this.state = new Store<LogState>({ events: [], isWhole: this.#start === 0 });
  }

  get #next(): number {
    return this.#start + this.#events.length;
  }

  /** Reads until the run has ended or the signal is aborted. eventCount is how many the run is known to have. */
  async follow(eventCount: number, mayGrow: boolean, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await this.#readOn(eventCount, signal);
        await Promise.all([this.#readEarlier(signal), mayGrow && this.#readOn(Infinity, signal)]);
        return;
      } catch (error) {
        if (signal.aborted) {
          return;
        }
        this.state.set({ ...this.state.get(), error: error as Error });
        if (["events_expired", "permission_denied", "run_not_found"].includes(reasonOf(error))) {
          return;
        }
        await sleep(retryMs);
      }
    }
  }

  async #readOn(until: number, signal: AbortSignal): Promise<void> {
    if (this.#next >= until) {
      return;
    }
    for await (const event of streams.watch(this.runId, this.#next, { signal })) {
      if (event.index === this.#next) {
        this.#events.push(event);
        this.#drawSoon();
      }
      if (this.#next >= until) {
        return this.#draw();
      }
    }
  }

  async #readEarlier(signal: AbortSignal): Promise<void> {
    if (this.#start === 0) {
      return;
    }
    const earlier: api.RunEvent[] = [];
    for await (const event of streams.watch(this.runId, 0, { signal })) {
      earlier.push(event);
      if (earlier.length >= this.#start) {
        break;
      }
    }
    if (earlier.length === this.#start) {
      this.#events = earlier.concat(this.#events);
      this.#start = 0;
      this.#draw();
    }
  }

  #drawSoon(): void {
    if (!this.#isDrawDue) {
      this.#isDrawDue = true;
      setTimeout(() => this.#draw(), drawGapMs);
    }
  }

  #draw(): void {
    this.#isDrawDue = false;
    this.state.set({ events: this.#events.slice(), isWhole: this.#start === 0 });
  }
}

/** Follows a run's events while the component is shown. Give the component the run's id as its key. */
export function useLog(run: api.Run, isWanted = true): LogState {
  const [log] = useState(() => new RunLog(run.id, run.eventCount));
  const isActive = useIsVisible() && isWanted;
  // A queued run holds no stream, so that any number can wait.
  const mayGrow = isExecuting(run);
  const [firstCount] = useState(run.eventCount);
  const eventCount = mayGrow ? firstCount : run.eventCount;
  useEffect(() => {
    if (!isActive) {
      return;
    }
    const following = new AbortController();
    void log.follow(eventCount, mayGrow, following.signal);
    return () => following.abort();
  }, [log, eventCount, mayGrow, isActive]);
  return useStore(log.state);
}
