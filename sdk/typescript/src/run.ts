import type { Turnstead } from "./client.js";
import { Content } from "./content.js";
import { hasReason, RunError } from "./errors.js";
import * as api from "./gen/api.js";
import { type Decision, handle, type Handlers } from "./handlers.js";
import { type CallOptions, silenceMs } from "./transport.js";

const methods = api.RunService.method;

/** Shorter than the idle limits of common proxies. */
const longPollSeconds = 25n;

/** A handle for one run. Iterating it or waiting for it answers its pauses with the handlers. */
export class Run implements AsyncIterable<api.RunEvent> {
  #content = new Content();
  /** Set while handlers are at work, so that an iteration and a wait do not both run them. */
  #answering?: Promise<api.ToolCall[]>;
  /** A handler is not called again for a decision that was refused only because somebody else had answered another call. */
  readonly #unsent = new Map<string, Decision>();

  constructor(
    private readonly client: Turnstead,
    readonly id: string,
    private readonly handlers: Handlers,
  ) {}

  /** The text so far of the latest iteration, without what has been taken back. */
  get text(): string {
    return this.#content.text;
  }

  [Symbol.asyncIterator](): AsyncGenerator<api.RunEvent> {
    return this.events();
  }

  /** Yields the run's events until it has ended. At a pause that no handler takes, it waits for somebody else's decision. */
  async *events(startIndex = 0, options?: CallOptions): AsyncGenerator<api.RunEvent> {
    const content = new Content();
    this.#content = content;
    for await (const event of this.client.watch(this.id, startIndex, options)) {
      content.add(event);
      yield event;
      if (event.kind.case === "paused") {
        await this.answerPause(options);
      }
    }
  }

  /** Returns the run as it is now. */
  get(options?: CallOptions): Promise<api.Run> {
    // Unlike GetRun, this needs no more rights than it takes to start a run.
    return this.#waitAtMost(0n, options);
  }

  /** Returns the run once it has ended, however that was, or once it is paused for calls that no handler takes. */
  async wait(options?: CallOptions): Promise<api.Run> {
    for (;;) {
      const run = await this.#waitAtMost(longPollSeconds, options);
      if (run.endTime) {
        return run;
      }
      if (run.status === api.RunStatus.PAUSED && (await this.answerPause(options)).length > 0) {
        return this.get(options);
      }
    }
  }

  /** Is wait, but throws a RunError unless the run has completed. */
  async result(options?: CallOptions): Promise<api.Run> {
    const run = await this.wait(options);
    if (run.status !== api.RunStatus.COMPLETED) {
      throw new RunError(run);
    }
    return run;
  }

  /** Adds a message, which the model gets at its next step. */
  send(message: string, options?: CallOptions): Promise<api.Run> {
    return this.client.call(methods.sendMessage, { runId: this.id, message }, options);
  }

  /** Has the run stop, and complete with its work so far. It returns before the run has ended. */
  interrupt(options?: CallOptions): Promise<api.Run> {
    return this.client.call(methods.interruptRun, { runId: this.id }, options);
  }

  /** Ends the run. The session stays as it was before. */
  cancel(options?: CallOptions): Promise<api.Run> {
    return this.client.call(methods.cancelRun, { runId: this.id }, options);
  }

  /** Submits a new run that goes on from the savepoint of this failed or cancelled one. */
  async resume(message = "", options?: CallOptions): Promise<Run> {
    const next = await this.client.call(methods.resumeRun, { runId: this.id, message }, options);
    return new Run(this.client, next.id, this.handlers);
  }

  /** Answers calls of the paused run, in place of handlers. The first decision on a call wins. */
  decide(decisions: Decision[], options?: CallOptions): Promise<api.Run> {
    return this.client.call(methods.continueRun, { runId: this.id, decisions }, options);
  }

  /** Gives the handlers the calls that wait now. If they take none, it returns those calls. */
  answerPause(options?: CallOptions): Promise<api.ToolCall[]> {
    this.#answering ??= this.#answer(options).finally(() => (this.#answering = undefined));
    return this.#answering;
  }

  async #answer(options?: CallOptions): Promise<api.ToolCall[]> {
    const run = await this.get(options);
    const waiting = run.status === api.RunStatus.PAUSED ? run.awaitingApproval : [];
    const decisions: Decision[] = [];
    for (const call of waiting) {
      const key = `${call.id} ${call.arguments}`;
      const decision = this.#unsent.get(key) ?? (await handle(this.handlers, call));
      if (decision) {
        this.#unsent.set(key, decision);
        decisions.push(decision);
      }
    }
    if (decisions.length === 0) {
      return waiting;
    }
    try {
      await this.decide(decisions, options);
      this.#unsent.clear();
    } catch (error) {
      if (!hasReason(error, "invalid_state")) {
        throw error;
      }
    }
    return [];
  }

  #waitAtMost(seconds: bigint, options?: CallOptions): Promise<api.Run> {
    return this.client.call(methods.waitRun, { runId: this.id, timeout: { seconds } }, { silenceMs, ...options });
  }
}
