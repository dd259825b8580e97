import type { UIMessageChunk } from "ai";

import type { Turnstead } from "../client.js";
import type { RunEvent, ToolCall } from "../gen/api.js";
import type { Run } from "../run.js";
import type { CallOptions } from "../transport.js";

/** The metadata of an assistant's message. */
export interface ChatMetadata {
  runId: string;
  /** Set once the run has paused: the first event that the message does not have. */
  nextIndex?: number;
}

/** Yields a run as one message, until it ends or pauses for calls that no handler takes. */
export async function* chunksOf(client: Turnstead, run: Run, startIndex: number, options: CallOptions): AsyncGenerator<UIMessageChunk> {
  const translator = new Translator();
  yield { type: "start", messageId: run.id, messageMetadata: { runId: run.id } };
  yield { type: "start-step" };
  for await (const event of client.watch(run.id, startIndex, options)) {
    yield* translator.translate(event);
    if (event.kind.case !== "paused") {
      continue;
    }
    // A replay also has the pauses that were answered long ago.
    const current = await run.get(options);
    const isOpen = event.kind.value.awaitingApproval.every((call, i) => call.id === current.awaitingApproval[i]?.id);
    const waiting = isOpen ? await run.answerPause(options) : [];
    if (waiting.length > 0) {
      yield* waiting.flatMap(askFor);
      yield { type: "finish-step" };
      yield { type: "finish", finishReason: "tool-calls", messageMetadata: { runId: run.id, nextIndex: event.index + 1 } };
      return;
    }
  }
}

function askFor(call: ToolCall): UIMessageChunk[] {
  if (call.awaits === "result" || call.awaits === "answer") {
    // The page runs a tool that the provider does not.
    return [inputOf(call, false)];
  }
  return [inputOf(call, true), { type: "tool-approval-request", approvalId: call.id, toolCallId: call.id }];
}

function inputOf(call: ToolCall, providerExecuted: boolean): UIMessageChunk {
  let input: unknown = call.arguments;
  try {
    input = JSON.parse(call.arguments);
  } catch {
    // Arguments that were too long have been cut, and stay text.
  }
  return { type: "tool-input-available", toolCallId: call.id, toolName: call.name, input, dynamic: true, providerExecuted };
}

/** Turns events into chunks. The AI SDK wants each run of text opened and closed. */
class Translator {
  #open?: { kind: "text" | "reasoning"; id: string };
  /** All text that still counts, which a new execution takes back. */
  #text = "";
  readonly #denied = new Set<string>();

  *translate({ kind, depth, index, stepId, agentId }: RunEvent): Generator<UIMessageChunk> {
    if (depth > 0 && (kind.case === "text" || kind.case === "reasoning" || kind.case === "textRetracted")) {
      return;
    }
    if (this.#open && this.#open.kind !== kind.case && kind.case !== "usage") {
      yield { type: `${this.#open.kind}-end`, id: this.#open.id };
      this.#open = undefined;
    }
    switch (kind.case) {
      case "text":
      case "reasoning":
        if (!this.#open) {
          this.#open = { kind: kind.case, id: String(index) };
          yield { type: `${kind.case}-start`, id: this.#open.id };
        }
        this.#text += kind.case === "text" ? kind.value.text : "";
        yield { type: `${kind.case}-delta`, id: this.#open.id, delta: kind.value.text };
        break;
      case "started":
        yield* this.#retract(this.#text);
        break;
      case "textRetracted":
        yield* this.#retract(kind.value.text);
        break;
      case "toolStarted":
        yield inputOf(kind.value, true);
        break;
      case "toolCompleted":
        yield this.#outputOf(kind.value);
        break;
      case "continued":
        kind.value.decisions.filter((d) => !d.approved && d.result === undefined).forEach((d) => this.#denied.add(d.toolCallId));
        break;
      case "stepStarted":
        yield { type: "data-step", data: { stepId, iteration: kind.value.iteration } };
        break;
      case "memberCompleted":
        yield { type: "data-member", data: { agentId, text: kind.value.text } };
        break;
      case "warning":
        yield { type: "data-warning", data: { text: kind.value.text } };
        break;
      case "completed":
        yield { type: "finish-step" };
        yield { type: "finish", finishReason: kind.value.stopReason ? "other" : "stop" };
        break;
      case "failed":
        yield { type: "error", errorText: kind.value.failure?.message ?? "The run has failed." };
        break;
      case "cancelled":
        yield { type: "abort" };
        break;
    }
  }

  *#retract(text: string): Generator<UIMessageChunk> {
    if (text) {
      this.#text = this.#text.slice(0, Math.max(0, this.#text.length - text.length));
      yield { type: "data-retracted", data: { text } };
    }
  }

  #outputOf(call: ToolCall): UIMessageChunk {
    if (this.#denied.has(call.id)) {
      return { type: "tool-output-denied", toolCallId: call.id };
    }
    const finished = { toolCallId: call.id, dynamic: true, providerExecuted: true };
    return call.isError ? { type: "tool-output-error", errorText: call.result, ...finished } : { type: "tool-output-available", output: call.result, ...finished };
  }
}
