import { structuredPatch } from "diff";
import { CircleX, FilePen, FileText, Globe, type LucideIcon, MessageCircleQuestion, Search, SquareTerminal, Users, Wrench } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { api } from "turnstead";

import { indentJson, parseJson, showUnseen } from "../lib/format";
import { DiffLines } from "../review/DiffLines";
import { type Line, parseHunks } from "../review/patch";
import { Code, languageOf, Output } from "../ui/Code";
import { Fold } from "../ui/Fold";
import { Markdown } from "../ui/Markdown";

type Arguments = Record<string, unknown>;

/** How one call reads. */
interface Reading {
  icon: LucideIcon;
  verb: string;
  subject: string;
  /** The arguments that the subject and the input show. Without it, they show all. */
  covers?: string[];
  /** Shows the arguments, where the subject does not say all. */
  input?: () => ReactNode;
  /** An edit is its own result. */
  isEdit?: boolean;
}

const text = (value: unknown) => (typeof value === "string" ? value : "");
const list = (value: unknown) => (Array.isArray(value) ? (value.filter(Boolean) as Arguments[]) : []);
const shortPath = (value: unknown) => text(value).replace(/^\/workspace\//, "");

function compare(before: string, after: string): Line[] {
  const ended = (content: string) => (content === "" || content.endsWith("\n") ? content : `${content}\n`);
  const patch = structuredPatch("", "", ended(before), ended(after), "", "", { timeout: 200 });
  if (!patch) {
    // The comparison has taken too long, so both sides are shown whole.
    const all = (kind: Line["kind"], content: string) => ended(content).split("\n").slice(0, -1).map((line) => ({ kind, text: line }));
    return [...all("deleted", before), ...all("added", after)];
  }
  return parseHunks(patch.hunks.map((hunk) => `@@ -${hunk.oldStart} +${hunk.newStart} @@\n${hunk.lines.join("\n")}`).join("\n"));
}

function edit(verb: string, path: unknown, covers: string[], lines: () => Line[]): Reading {
  return { icon: FilePen, verb, subject: shortPath(path), covers, isEdit: true, input: () => <DiffLines lines={lines()} language={languageOf(text(path))} isUncut /> };
}

/** Codex gives a new or a deleted file whole, and any other as a patch. */
function linesOfChange(change: Arguments): Line[] {
  const kind = (change.kind as Arguments | undefined)?.type;
  const diff = text(change.diff);
  return kind === "add" ? compare("", diff) : kind === "delete" ? compare(diff, "") : parseHunks(diff);
}

function titleOfChange(change: Arguments): string {
  const { type, move_path: movedTo } = (change.kind ?? {}) as Arguments;
  return shortPath(change.path) + (type === "delete" ? " (deleted)" : movedTo ? ` → ${shortPath(movedTo)}` : "");
}

function Patch({ changes }: { changes: Arguments[] }) {
  return changes.map((change, i) => (
    <div key={i}>
      {changes.length > 1 && <p className="mono small pad verbatim">{titleOfChange(change)}</p>}
      <DiffLines lines={linesOfChange(change)} language={languageOf(text(change.path))} isUncut />
    </div>
  ));
}

/** Knows the tools of Claude Code and of Codex. Any other shows its arguments as JSON. */
function readingOf(call: api.ToolCall): Reading {
  const parsed = parseJson(call.arguments);
  const args = (parsed ?? {}) as Arguments;
  switch (parsed ? call.name : "") {
    case "Bash":
    case "shell": {
      const command = text(args.command);
      return { icon: SquareTerminal, verb: "Run", subject: command, covers: ["command"], input: () => <Code text={command} language="bash" /> };
    }
    case "Edit":
      return edit("Edit", args.file_path, ["file_path", "old_string", "new_string"], () => compare(text(args.old_string), text(args.new_string)));
    case "Write":
      return edit("Write", args.file_path, ["file_path", "content"], () => compare("", text(args.content)));
    case "apply_patch": {
      const changes = list(args.changes);
      return { icon: FilePen, verb: "Edit", subject: changes.map(titleOfChange).join(", "), covers: ["changes"], isEdit: true, input: () => <Patch changes={changes} /> };
    }
    case "Read":
    case "view_image":
      return { icon: FileText, verb: "Read", subject: shortPath(args.file_path ?? args.path), covers: [args.file_path ? "file_path" : "path"] };
    case "Glob":
    case "Grep":
      return { icon: Search, verb: "Search", subject: text(args.pattern), covers: ["pattern"] };
    case "WebFetch":
    case "WebSearch":
    case "web_search":
      return { icon: Globe, verb: "Look up", subject: text(args.url ?? args.query), covers: [args.url ? "url" : "query"] };
    case "ExitPlanMode":
      return { icon: FileText, verb: "Plan", subject: "", input: () => <Markdown text={text(args.plan)} /> };
    case "delegate_task_to_member":
      return { icon: Users, verb: "Delegate to", subject: text(args.member_id), covers: ["member_id", "task"], input: () => <Markdown text={text(args.task)} /> };
    case "ask_user":
      return { icon: MessageCircleQuestion, verb: "Ask", subject: text(args.question) };
    default:
      return { icon: Wrench, verb: call.name.replace(/^mcp__.+?__/, ""), subject: call.arguments, input: () => <Code text={indentJson(call.arguments)} language="json" /> };
  }
}

/** A call's arguments in full, for someone who is to decide on it. */
export function ToolInput({ call }: { call: api.ToolCall }) {
  const { verb, subject, covers, input, isEdit } = readingOf(call);
  const json = indentJson(call.arguments);
  const escaped = showUnseen(json);
  const others = covers ? Object.entries(parseJson(call.arguments) as Arguments).filter(([name]) => !covers.includes(name)) : [];
  return (
    <>
      {(isEdit || !input) && (
        <p>
          {verb} <code className="verbatim">{subject}</code>
        </p>
      )}
      {input?.()}
      {others.length > 0 && <Code text={others.map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join("\n")} />}
      {escaped !== json && (
        <>
          <p className="note warn">This has characters that are invisible, or that reorder text. Here it is with their codes.</p>
          <Code text={escaped} />
        </>
      )}
      {call.truncated && <p className="muted small">This is too long to show in full.</p>}
    </>
  );
}

/** An edit of up to this many characters is open from the start. */
const shortEdit = 1200;

export const ToolCall = memo(function ToolCall({ call, state }: { call: api.ToolCall; state: "running" | "open" | "done" }) {
  const reading = readingOf(call);
  const summary = (
    <>
      <reading.icon /> <strong>{reading.verb}</strong> <code className="clip grow">{reading.subject.slice(0, 200)}</code>
      {state === "running" && <span className="spinner" role="img" aria-label="running" />}
      {call.isError && <CircleX className="bad" role="img" aria-label="failed" />}
    </>
  );
  return (
    <Fold className="tool" summary={summary} startsOpen={state !== "open" && reading.isEdit && !call.isError && call.arguments.length < shortEdit}>
      <Details call={call} reading={reading} />
    </Fold>
  );
});

function Details({ call, reading }: { call: api.ToolCall; reading: Reading }) {
  return (
    <>
      {reading.input?.()}
      {call.result !== "" && (call.isError || !reading.isEdit) && <Output text={call.result} />}
      {call.truncated && <p className="muted small pad">This was too long to keep in full.</p>}
    </>
  );
}
