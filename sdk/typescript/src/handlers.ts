import type { MessageInitShape } from "@bufbuild/protobuf";

import type { DecisionSchema, ToolCall } from "./gen/api.js";

export type Decision = MessageInitShape<typeof DecisionSchema>;

type MaybePromise<T> = T | Promise<T>;

/** A decision on a call or a plan. */
export interface Verdict {
  approved: boolean;
  /** Why it was denied, for the model. */
  note?: string;
  /** Replaces the call's arguments. */
  arguments?: object;
  /** Also allows the call's `like`, for the rest of the session. */
  remember?: boolean;
}

/** Answer the calls for which a run pauses, one at a time. A call that none takes stays open. */
export interface Handlers {
  /**
   * The agent's caller_tools. The arguments fit the tool's schema. A result that is no string is sent as JSON.
   * The model is told of an error that a tool throws, and the run goes on.
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- each tool declares the type of its own arguments
  tools?: Record<string, (args: any) => unknown>;
  /** Decides on a call or a plan. undefined leaves it open. */
  approve?: (call: ToolCall) => MaybePromise<boolean | Verdict | undefined>;
  /** Replies to the agent's question. The options are only suggestions. undefined leaves it open. */
  answer?: (question: string, options: string[]) => MaybePromise<string | undefined>;
}

/** The server's limit on a result. */
const maxResultBytes = 64 * 1024;

/** Returns undefined if no handler takes the call. */
export async function handle(handlers: Handlers, call: ToolCall): Promise<Decision | undefined> {
  if (call.awaits === "result") {
    // The name is the model's choice, so it must not find what every object inherits.
    const tool = Object.hasOwn(handlers.tools ?? {}, call.name) ? handlers.tools?.[call.name] : undefined;
    try {
      return tool && resultOf(call, await tool(JSON.parse(call.arguments)));
    } catch (error) {
      return resultOf(call, error instanceof Error ? error.message : error, true);
    }
  }
  if (call.awaits === "answer") {
    const { question, options } = JSON.parse(call.arguments) as { question: string; options?: string[] };
    const answer = await handlers.answer?.(question, options ?? []);
    return answer === undefined ? undefined : resultOf(call, answer);
  }
  const verdict = await handlers.approve?.(call);
  if (typeof verdict === "boolean") {
    return { toolCallId: call.id, approved: verdict };
  }
  return verdict && { ...verdict, toolCallId: call.id, arguments: verdict.arguments && JSON.stringify(verdict.arguments) };
}

export function resultOf(call: ToolCall, value: unknown, isError = false): Decision {
  const bytes = new TextEncoder().encode(typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  if (bytes.length > maxResultBytes) {
    return { toolCallId: call.id, isError: true, result: `The result has ${bytes.length} bytes, and the limit is ${maxResultBytes}. Ask for less.` };
  }
  // The way through bytes mends a string that was sliced inside a character.
  return { toolCallId: call.id, isError, result: new TextDecoder().decode(bytes) };
}
