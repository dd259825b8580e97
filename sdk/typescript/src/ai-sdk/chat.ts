import type { ChatTransport, DynamicToolUIPart, FileUIPart, UIMessage, UIMessageChunk } from "ai";

import { hasReason, TurnsteadError } from "../errors.js";
import { RunStatus, type ToolCall } from "../gen/api.js";
import { type Decision, resultOf } from "../handlers.js";
import type { Run } from "../run.js";
import type { Session } from "../session.js";
import type { CallOptions } from "../transport.js";
import { type ChatMetadata, chunksOf } from "./chunks.js";

/** Returns the `transport` for useChat, with which a page talks to the gateway itself. Give its client a session's token. */
export function chatTransport(session: Session): ChatTransport<UIMessage> {
  return {
    sendMessages: ({ messages, abortSignal }) => chatStream(session, messages, { signal: abortSignal }),
    reconnectToStream: () => resumeChatStream(session),
  };
}

/**
 * Answers what useChat has posted. A user's message starts a run. An assistant's holds the answers to its run's pause.
 * Only the last message is read, since the session has the history. The run goes on if the stream is dropped.
 */
export async function chatStream(session: Session, messages: UIMessage[], options: CallOptions = {}): Promise<ReadableStream<UIMessageChunk>> {
  const last = messages.at(-1);
  if (last?.role === "user") {
    const text = last.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
    const attachments = await Promise.all(last.parts.filter((part) => part.type === "file").map(toAttachment));
    return streamOf(session, await session.submit(text, { attachments }, options), 0, options);
  }
  const { runId, nextIndex } = (last?.metadata ?? {}) as Partial<ChatMetadata>;
  if (!last || !runId || nextIndex === undefined) {
    throw new TurnsteadError("the last message is neither the user's nor that of a paused run: send a new one", "invalid_argument", false);
  }
  const run = session.attach(runId);
  const paused = await run.get(options);
  // The messages come from a browser, and a back end's token may allow far more than this session.
  if (paused.sessionId !== session.id) {
    throw new TurnsteadError("the last message belongs to another session", "run_not_found", false);
  }
  const parts = last.parts.filter((part) => part.type === "dynamic-tool");
  const decisions = paused.awaitingApproval.flatMap((call) => decisionOn(call, parts.filter((part) => part.toolCallId === call.id).at(-1)) ?? []);
  if (decisions.length === 0) {
    // The stream starts at the pause, and so asks again for the calls that are still open.
    return streamOf(session, run, nextIndex - 1, options);
  }
  try {
    await run.decide(decisions, options);
  } catch (error) {
    // Somebody else has answered first.
    if (!hasReason(error, "invalid_state")) {
      throw error;
    }
  }
  return streamOf(session, run, nextIndex, options);
}

/** Replays the session's open run from its start, and follows it. It returns null if there is none. */
export async function resumeChatStream(session: Session, options: CallOptions = {}): Promise<ReadableStream<UIMessageChunk> | null> {
  const statuses = [RunStatus.PENDING, RunStatus.RUNNING, RunStatus.PAUSED];
  try {
    for await (const open of session.client.listRuns({ sessionId: session.id, statuses, oldestFirst: true, preview: true, pageSize: 1 }, options)) {
      return streamOf(session, session.attach(open.id), 0, options);
    }
  } catch (error) {
    if (!hasReason(error, "session_not_found")) {
      throw error;
    }
  }
  return null;
}

function decisionOn(call: ToolCall, part: DynamicToolUIPart | undefined): Decision | undefined {
  switch (part?.state) {
    case "approval-responded":
      return { toolCallId: call.id, approved: part.approval.approved, note: part.approval.reason };
    case "output-available":
      return resultOf(call, part.output);
    case "output-error":
      return resultOf(call, part.errorText, true);
  }
}

async function toAttachment(file: FileUIPart): Promise<{ name?: string; mediaType: string; data: Uint8Array }> {
  // A back end must not fetch an address that a browser names.
  if (!file.url.startsWith("data:")) {
    throw new TurnsteadError("a file is given by its address: send its bytes, as a data: URL", "invalid_argument", false);
  }
  const data = await (await fetch(file.url)).arrayBuffer();
  return { name: file.filename, mediaType: file.mediaType, data: new Uint8Array(data) };
}

function streamOf(session: Session, run: Run, startIndex: number, options: CallOptions): ReadableStream<UIMessageChunk> {
  const dropped = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, dropped.signal]) : dropped.signal;
  const chunks = chunksOf(session.client, run, startIndex, { signal });
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) {
        controller.close();
      } else {
        controller.enqueue(next.value);
      }
    },
    cancel: () => dropped.abort(),
  });
}
