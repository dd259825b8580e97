// Turns a run's events into the blocks that a person reads.

import type { api } from "turnstead";

export type Block = { key: number } & (
  | { kind: "text" | "reasoning" | "sent" | "warning" | "notice" | "output"; text: string }
  | { kind: "preparing"; stage: string; text: string }
  | { kind: "tool"; call: api.ToolCall; isDone: boolean }
  | { kind: "step"; title: string; result?: api.StepResult }
  | { kind: "member"; title: string; text: string }
  | { kind: "wait"; wait: api.ModelWait }
);

export type PlacedBlock = Block & {
  /** It is a team member's, or a part of a workflow's step. */
  isNested: boolean;
};

class Folder {
  readonly blocks: PlacedBlock[] = [];
  readonly #tools = new Map<string, PlacedBlock & { kind: "tool" }>();
  readonly #decoder = new TextDecoder();
  #isNested = false;

  #add(block: Block): PlacedBlock {
    const placed = { ...block, isNested: this.#isNested };
    this.blocks.push(placed);
    return placed;
  }

  /** Goes on with the last block if it is of the same kind. */
  #append(key: number, kind: "text" | "reasoning" | "output", text: string): void {
    const last = this.blocks.at(-1);
    if (last?.kind === kind && last.isNested === this.#isNested) {
      last.text += text;
    } else {
      this.#add({ key, kind, text });
    }
  }

  /** Takes text off the end of what the same speaker has said. */
  #retract(length: number): void {
    for (let i = this.blocks.length - 1; i >= 0 && length > 0; i--) {
      const block = this.blocks[i]!;
      if (block.kind === "text" && block.isNested === this.#isNested) {
        const kept = Math.max(0, block.text.length - length);
        length -= block.text.length - kept;
        block.text = block.text.slice(0, kept);
      }
    }
  }

  #tool(event: api.RunEvent, call: api.ToolCall, isDone: boolean): void {
    const id = `${event.turn}/${event.agentId}/${call.id}`;
    const known = this.#tools.get(id);
    if (known && !known.isDone) {
      Object.assign(known, { call, isDone });
    } else {
      this.#tools.set(id, this.#add({ key: event.index, kind: "tool", call, isDone }) as PlacedBlock & { kind: "tool" });
    }
  }

  #endStep(event: api.RunEvent, result: api.StepResult): void {
    const begun = this.blocks.findLast((block) => block.kind === "step" && block.title === titleOfStep(result.stepId, result.iteration));
    if (begun?.kind === "step" && !begun.result) {
      begun.result = result;
    } else {
      this.#add({ key: event.index, kind: "step", title: titleOfStep(result.stepId, result.iteration), result });
    }
  }

  take(event: api.RunEvent): void {
    const { index: key, kind } = event;
    const isHeading = kind.case === "stepStarted" || kind.case === "stepCompleted" || kind.case === "memberStarted";
    this.#isNested = !isHeading && (event.depth > 0 || event.stepId !== "");
    const notice = (text: string) => void this.#add({ key, kind: "notice", text });
    switch (kind.case) {
      case "text":
      case "reasoning":
        return this.#append(key, kind.case, kind.value.text);
      case "output":
        return this.#append(key, "output", this.#decoder.decode(kind.value.data, { stream: true }));
      case "textRetracted":
        return this.#retract(kind.value.text.length);
      case "toolStarted":
      case "toolCompleted":
        return this.#tool(event, kind.value, kind.case === "toolCompleted");
      case "preparing":
        return this.#prepare(key, kind.value);
      case "messageSent":
        return void this.#add({ key, kind: "sent", text: kind.value.text });
      case "warning":
        return void this.#add({ key, kind: "warning", text: kind.value.text });
      case "waiting":
        return this.#wait(key, kind.value);
      case "stepStarted":
        return void this.#add({ key, kind: "step", title: titleOfStep(event.stepId, kind.value.iteration) });
      case "stepCompleted":
        return this.#endStep(event, kind.value);
      case "memberStarted":
        return void this.#add({ key, kind: "member", title: event.agentId, text: kind.value.text });
      case "started":
        return kind.value.attempt > 1 ? notice(`Attempt ${kind.value.attempt} starts over. Nothing above was kept.`) : undefined;
      case "requeued":
        return kind.value.failure && notice(`Back in the queue: ${kind.value.failure.message}`);
      case "resumed":
        return notice(`The run lost its computer, and goes on from ${kind.value.savepoint ? "its last savepoint" : "its start"}.`);
      default:
    }
  }

  #prepare(key: number, { stage, text }: api.Preparing): void {
    const last = this.blocks.at(-1);
    if (last?.kind === "preparing" && last.stage === stage) {
      last.text += text;
    } else {
      this.#add({ key, kind: "preparing", stage, text });
    }
  }

  /** Only the latest try of one outage is shown. */
  #wait(key: number, wait: api.ModelWait): void {
    if (this.blocks.at(-1)?.kind === "wait") {
      this.blocks.pop();
    }
    this.#add({ key, kind: "wait", wait });
  }
}

function titleOfStep(id: string, iteration: number): string {
  return iteration > 0 ? `${id}, round ${iteration}` : id;
}

/** The events need not begin with the run's first. */
export function fold(events: api.RunEvent[]): PlacedBlock[] {
  const folder = new Folder();
  events.forEach((event) => folder.take(event));
  return folder.blocks.filter((block) => block.kind !== "text" || block.text.trim() !== "");
}

/** For a run whose events are no longer kept. It still has its tool calls and its answer, though not their order. */
export function blocksOf(run: api.Run): PlacedBlock[] {
  const tools = run.toolCalls.map((call, key): PlacedBlock => ({ key, kind: "tool", call, isDone: true, isNested: false }));
  return [...tools, { key: tools.length, kind: run.command ? "output" : "text", text: run.content, isNested: false }];
}
