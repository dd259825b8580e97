import type { MessageInitShape } from "@bufbuild/protobuf";
import { useState } from "react";
import { api } from "turnstead";

import { client, useAction, useCall } from "../lib/client";
import { indentJson, parseJson } from "../lib/format";
import { Checkbox, TextArea, valuesOf } from "../ui/Form";
import { Loaded, Problem } from "../ui/States";
import { useSession } from "./context";
import { ToolInput } from "./ToolCall";

const runs = api.RunService.method;

type Decide = (decision: MessageInitShape<typeof api.DecisionSchema>) => void;

/** What a paused run waits for. */
export function Decisions({ run }: { run: api.Run }) {
  const { canRun } = useSession();
  // The run in a list has no tool calls. Each pause adds events, so their count tells one pause from the next.
  const whole = useCall(runs.getRun, { runId: run.id }, { version: run.eventCount });
  const act = useAction();
  return (
    <Loaded query={whole}>
      {({ awaitingApproval }) => (
        <>
          {awaitingApproval.map((call) => {
            const decide: Decide = (decision) => act.mutate(() => client.call(runs.continueRun, { runId: run.id, decisions: [{ ...decision, toolCallId: call.id }] }));
            const Card = call.awaits === "answer" ? Question : call.awaits === "result" ? CallerTool : Approval;
            return (
              <fieldset key={call.id} className="decision" disabled={!canRun || act.isPending}>
                <Card call={call} decide={decide} />
              </fieldset>
            );
          })}
          <Problem error={act.error} />
        </>
      )}
    </Loaded>
  );
}

function Approval({ call, decide }: { call: api.ToolCall; decide: Decide }) {
  const [note, setNote] = useState("");
  const [remember, setRemember] = useState(false);
  const [edited, setEdited] = useState<string>();
  const isPlan = call.awaits === "plan";
  return (
    <div className="stack">
      <strong>{isPlan ? "The agent has a plan. Go ahead with it?" : `The agent asks to use ${call.name}`}</strong>
      {edited === undefined ? <ToolInput call={call} /> : <TextArea className="mono" label="Arguments" rows={6} value={edited} onChange={(event) => setEdited(event.target.value)} />}
      {call.like && <Checkbox label={`Allow ${call.like} for the rest of this session`} checked={remember} onChange={(event) => setRemember(event.target.checked)} />}
      <div className="row wrap">
        <button className="primary" onClick={() => decide({ approved: true, remember, arguments: edited })}>
          Approve
        </button>
        <button onClick={() => decide({ approved: false, note })}>Deny</button>
        <input className="grow" aria-label="Why you deny it" placeholder="If you deny it, say why" value={note} onChange={(event) => setNote(event.target.value)} />
        {!isPlan && !call.truncated && edited === undefined && <button onClick={() => setEdited(indentJson(call.arguments))}>Edit</button>}
      </div>
    </div>
  );
}

function Question({ call, decide }: { call: api.ToolCall; decide: Decide }) {
  const { question, options } = (parseJson(call.arguments) ?? {}) as { question?: unknown; options?: unknown };
  return (
    <form className="stack" onSubmit={(event) => decide({ result: valuesOf(event).answer })}>
      <strong className="verbatim">{typeof question === "string" ? question : call.arguments}</strong>
      <div className="row wrap">
        {(Array.isArray(options) ? options.map(String) : []).map((option, i) => (
          <button key={i} type="button" onClick={() => decide({ result: option })}>
            {option}
          </button>
        ))}
      </div>
      <div className="row">
        <input className="grow" name="answer" required aria-label="Your answer" placeholder="Your answer" autoComplete="off" />
        <button className="primary">Answer</button>
      </div>
    </form>
  );
}

function CallerTool({ call, decide }: { call: api.ToolCall; decide: Decide }) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        const { result, isError } = valuesOf(event);
        decide({ result, isError: !!isError });
      }}
    >
      <strong>The agent waits for your application to answer {call.name.replace(/^mcp__.+?__/, "")}</strong>
      <ToolInput call={call} />
      <TextArea label="Or give the result yourself" name="result" rows={2} />
      <div className="row">
        <button className="primary">Give the result</button>
        <Checkbox name="isError" label="It is an error" />
      </div>
    </form>
  );
}
