import { Clock, CornerDownRight, Info, TriangleAlert } from "lucide-react";
import type { api } from "turnstead";

import { duration, sentence } from "../lib/format";
import { Output } from "../ui/Code";
import { Fold } from "../ui/Fold";
import { Markdown } from "../ui/Markdown";
import { Status } from "../ui/Status";
import type { PlacedBlock } from "./fold";
import { ToolCall } from "./ToolCall";

interface Props {
  block: PlacedBlock;
  /** The run is at work. */
  isLive: boolean;
  isLast: boolean;
}

export function BlockView(props: Props) {
  return <div className={`block ${props.block.isNested ? "nested" : ""}`}>{contentOf(props)}</div>;
}

function contentOf({ block, isLive, isLast }: Props) {
  switch (block.kind) {
    case "text":
      return <Markdown text={block.text} />;
    case "reasoning":
      return (
        <Fold className="quiet" summary={isLive && isLast ? "Thinking…" : "Reasoning"}>
          <Markdown text={block.text} />
        </Fold>
      );
    case "tool":
      return <ToolCall call={block.call} state={block.isDone ? "done" : isLive ? "running" : "open"} />;
    case "output":
      return <Output text={block.text} />;
    case "preparing":
      return (
        <Fold className="quiet" summary={block.stage === "clone" ? "Clone" : "Setup"} startsOpen={isLast}>
          <Output text={block.text} />
        </Fold>
      );
    case "sent":
      return <p className="request verbatim">{block.text}</p>;
    case "warning":
      return (
        <p className="note warn">
          <TriangleAlert /> {sentence(block.text)}
        </p>
      );
    case "notice":
      return (
        <p className="note">
          <Info /> {block.text}
        </p>
      );
    case "wait":
      return (
        <p className={`note ${isLive && isLast ? "warn" : ""}`}>
          <Clock /> {describeWait(block.wait, isLive && isLast)}
        </p>
      );
    case "step":
      return (
        <p className="row step">
          <strong>{block.title}</strong> <Status>{statusOfStep(block.result, isLive)}</Status>
        </p>
      );
    case "member":
      return (
        <p className="row step">
          <CornerDownRight /> <strong>{block.title}</strong> <span className="muted clip">{block.text}</span>
        </p>
      );
  }
}

function describeWait({ cause, waitSeconds, remainingSeconds }: api.ModelWait, isNow: boolean): string {
  const plan = `It is tried again in ${duration(waitSeconds * 1000)}, and for up to ${duration(remainingSeconds * 1000)} more. You need do nothing.`;
  return `A model call has failed: ${cause}. ${isNow ? plan : "It was repeated."}`;
}

function statusOfStep(result: api.StepResult | undefined, isLive: boolean): string {
  if (!result) {
    return isLive ? "running" : "unfinished";
  }
  return result.skipped ? "skipped" : result.exitCode ? `exit code ${result.exitCode}` : "completed";
}
