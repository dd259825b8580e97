import { ArrowUp, MessageSquareText, SlidersHorizontal, Square, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { api } from "turnstead";

import { client, reasonOf, useAction } from "../lib/client";
import { useDraft } from "../lib/drafts";
import { plural } from "../lib/format";
import { Link } from "../lib/router";
import { messageOf, useComments } from "../review/comments";
import { useAgents } from "../sessions/agents";
import { AttachButton, Attached, useAttachments } from "../sessions/attachments";
import { fieldsOf, hasOptions, RunOptions, useRunChoices } from "../sessions/RunOptions";
import { confirm } from "../ui/Dialog";
import { Problem } from "../ui/States";
import { isExecuting, useRuns, useSession } from "./context";
import { confirmCancel } from "./Outcome";

const runs = api.RunService.method;

/** While a run is at work, a message goes to that run, unless it is queued as the next. */
export function Composer() {
  const { session, sessionId, hrefOf } = useSession();
  const live = useRuns(sessionId).data?.find(isExecuting);
  const agent = useAgents().data?.find((known) => known.id === session.agentId);
  const [draft = "", setDraft] = useDraft<string>(`draft.${sessionId}`);
  const [comments, setComments] = useComments(sessionId);
  const latestComments = useRef(comments);
  useEffect(() => {
    latestComments.current = comments;
  }, [comments]);
  const [choices, setChoices] = useRunChoices(sessionId);
  const [showsOptions, setShowsOptions] = useState(false);
  const attachments = useAttachments();
  const sending = useAction();
  const stopping = useAction();

  const message = [draft.trim(), messageOf(comments)].filter(Boolean).join("\n\n");
  const isReady = message !== "" && !sending.isPending;
  // Files come only with a new run, and a command or a push has no agent to tell.
  const steered = live && attachments.files.length === 0 && !live.command && !live.push && !live.compact ? live : undefined;

  const queue = async () => client.session(session.agentId, { id: sessionId, userId: session.userId }).submit(message, { ...fieldsOf(choices), attachments: await attachments.read() });
  const steer = (run: api.Run) =>
    client.call(runs.sendMessage, { runId: run.id, message }).catch((error: unknown) => {
      // The run has just ended, or takes no messages.
      if (reasonOf(error) === "invalid_state") {
        return queue();
      }
      throw error;
    });
  const send = (to?: api.Run) => {
    if (isReady) {
      sending.mutate(async () => {
        await (to ? steer(to) : queue());
        setDraft(undefined);
        // What was added while the message was on its way has not been sent.
        const sent = comments.map((comment) => JSON.stringify(comment));
        setComments(latestComments.current.filter((comment) => !sent.includes(JSON.stringify(comment))));
        attachments.setFiles((now) => now.filter((file) => !attachments.files.includes(file)));
      });
    }
  };
  // A phone has no Shift, so there Enter makes a new line.
  const sendOnEnter = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && !matchMedia("(pointer: coarse)").matches) {
      event.preventDefault();
      send(steered);
    }
  };
  const discardComments = () =>
    confirm({ title: "Discard your comments?", consequence: "They have not been sent.", verb: "Discard", action: () => Promise.resolve(setComments([])) });

  return (
    <div className="composer stack" {...attachments.target}>
      <Problem error={sending.error ?? stopping.error} />
      {showsOptions && hasOptions(agent) && <RunOptions agent={agent} choices={choices} onChange={setChoices} />}
      <div className="box">
        <div className="row wrap chips">
          {comments.length > 0 && (
            <span className="chip">
              <MessageSquareText /> <Link href={hrefOf("changes")}>{plural(comments.length, "comment")}</Link>
              <button className="icon" aria-label="Discard the comments" onClick={discardComments}>
                <X />
              </button>
            </span>
          )}
          <Attached attachments={attachments} />
        </div>
        <textarea
          aria-label="Message"
          placeholder={steered ? "Steer the agent while it works" : "Send a message"}
          value={draft}
          readOnly={sending.isPending}
          onChange={(event) => setDraft(event.target.value || undefined)}
          onKeyDown={sendOnEnter}
        />
        <div className="row wrap">
          <AttachButton attachments={attachments} />
          {hasOptions(agent) && (
            <button className="icon" aria-label="Options of the next run" title="Options of the next run" aria-expanded={showsOptions} onClick={() => setShowsOptions(!showsOptions)}>
              <SlidersHorizontal />
            </button>
          )}
          <span className="grow" />
          {live && message === "" && (
            <>
              <button className="plain" onClick={() => confirmCancel(live)}>
                Cancel
              </button>
              <button title="Stop, and keep the work so far" disabled={stopping.isPending} onClick={() => stopping.mutate(() => client.call(runs.interruptRun, { runId: live.id }))}>
                <Square /> Interrupt
              </button>
            </>
          )}
          {steered && message !== "" && (
            <button title="Send it as a run of its own, after this one" disabled={!isReady} onClick={() => send()}>
              Queue
            </button>
          )}
          <button className="primary" disabled={!isReady} onClick={() => send(steered)}>
            <ArrowUp /> {live && !steered ? "Queue" : "Send"}
          </button>
        </div>
      </div>
    </div>
  );
}
