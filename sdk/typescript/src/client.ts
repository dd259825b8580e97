import type { JsonObject, MessageInitShape } from "@bufbuild/protobuf";

import { hasReason } from "./errors.js";
import * as api from "./gen/api.js";
import type { AgentSettings, TeamSettings, WorkflowSettings } from "./gen/settings.js";
import type { Handlers } from "./handlers.js";
import { Run } from "./run.js";
import { Session, type SessionOptions } from "./session.js";
import { type CallOptions, Transport } from "./transport.js";

interface SettingsOf {
  agent: AgentSettings;
  team: TeamSettings;
  workflow: WorkflowSettings;
}

/** A client of one Turnstead. It connects on first use, and needs no closing. */
export class Turnstead extends Transport {
  /** Returns a handle for a session of an agent, a team or a workflow. Its first run or import creates it. */
  session(agentId: string, options: SessionOptions = {}): Session {
    return new Session(this, agentId, options);
  }

  /** Returns a handle for a run that has been submitted, by this process or by another. */
  run(id: string, handlers: Handlers = {}): Run {
    return new Run(this, id, handlers);
  }

  /** Yields a run's events from an index on, each once and in order, until the run has ended. It reconnects by itself. */
  async *watch(runId: string, startIndex = 0, options: CallOptions = {}): AsyncGenerator<api.RunEvent> {
    const open = () => this.stream(api.RunService.method.watchRun, { runId, startIndex }, options);
    // A proxy can end a stream as cleanly as the gateway does.
    const isOver = async () => {
      const run = await this.run(runId).get(options);
      return run.endTime !== undefined && run.eventCount <= startIndex;
    };
    for await (const event of this.follow(open, isOver, options)) {
      startIndex = event.index + 1;
      yield event;
    }
  }

  /** Yields each change to the runs and sessions that the caller may see, once and in order. It reconnects by itself, and never ends. */
  async *feed(request: MessageInitShape<typeof api.WatchFeedRequestSchema> = {}, options: CallOptions = {}): AsyncGenerator<api.FeedItem> {
    const open = () => this.stream(api.FeedService.method.watchFeed, request, options);
    for await (const item of this.follow(open, () => Promise.resolve(false), options)) {
      request = { ...request, after: item.cursor };
      yield item;
    }
  }

  /** Yields a terminal's output from its start, until its shell has exited. It reconnects by itself. */
  async *watchTerminal(sessionId: string, terminalId: string, options: CallOptions = {}): AsyncGenerator<api.TerminalOutput> {
    let last: api.TerminalOutput | undefined;
    const open = () => this.stream(api.PreviewService.method.watchTerminal, { sessionId, terminalId, offset: last?.nextOffset }, options);
    for await (last of this.follow(open, () => Promise.resolve(last?.exitCode !== undefined), options)) {
      yield last;
    }
  }

  /** Yields the runs of every page. */
  async *listRuns(request: MessageInitShape<typeof api.ListRunsRequestSchema> = {}, options?: CallOptions): AsyncGenerator<api.Run> {
    for await (const page of this.pages(api.RunService.method.listRuns, request, options)) {
      yield* page.runs;
    }
  }

  /** Yields the sessions of every page. */
  async *listSessions(request: MessageInitShape<typeof api.ListSessionsRequestSchema> = {}, options?: CallOptions): AsyncGenerator<api.Session> {
    for await (const page of this.pages(api.SessionService.method.listSessions, request, options)) {
      yield* page.sessions;
    }
  }

  /** Stores an agent, a team or a workflow, or a new version of it. New runs get that version, whose number is returned. */
  async publish<T extends keyof SettingsOf>(componentType: T, settings: SettingsOf[T] & { id: string }, userId = ""): Promise<number> {
    const { createComponent, createComponentVersion } = api.ComponentService.method;
    const version = { componentId: settings.id, userId, config: JSON.parse(JSON.stringify(settings)) as JsonObject, stage: "published" };
    try {
      return (await this.call(createComponent, { ...version, componentType })).currentVersion;
    } catch (error) {
      if (!hasReason(error, "component_exists")) {
        throw error;
      }
    }
    return (await this.call(createComponentVersion, version)).version;
  }
}
