import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight, FileText, X } from "lucide-react";
import { useState } from "react";
import { api } from "turnstead";

import { client } from "../lib/client";
import { plural } from "../lib/format";
import { Link } from "../lib/router";
import { useSession } from "../session/context";
import { languageOf } from "../ui/Code";
import { submitOnModEnter, valuesOf } from "../ui/Form";
import { Loaded } from "../ui/States";
import { type Comment, endsAt, placeOf, useComments } from "./comments";
import { DiffLines } from "./DiffLines";
import { type Line, parseHunks } from "./patch";
import { pathOf } from "./useChanges";

/** A larger change, or a lock file, is folded until it is clicked. */
const maxOpenLines = 400;
const linesAtOnce = 1500;
const lockFile = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lock)$/;

export function LineCounts({ changes }: { changes: api.ListChangesResponse[] }) {
  const sum = (side: "addedLines" | "deletedLines") => changes.reduce((total, change) => total + change[side], 0).toLocaleString("en");
  return (
    <span className="mono small nowrap">
      <span className="good">+{sum("addedLines")}</span> <span className="bad">−{sum("deletedLines")}</span>
    </span>
  );
}

interface Props {
  change: api.ListChangesResponse;
  otherSession?: string;
  /** Whether the user has opened or folded it. */
  chosen?: boolean;
  onToggle: (isOpen: boolean) => void;
}

export function FileDiff({ change, otherSession, chosen, onToggle }: Props) {
  const { sessionId, hrefOf } = useSession();
  const path = pathOf(change);
  const size = change.addedLines + change.deletedLines;
  const isOpen = chosen ?? (size <= maxOpenLines && !lockFile.test(path));
  const comparison = { path, toId: change.toId, ...(change.fromId ? { fromId: change.fromId, fromSessionId: otherSession } : { fromEmpty: true }) };
  const lines = useQuery({
    // The two contents decide the diff, so it is not read again for each savepoint.
    queryKey: ["diff", sessionId, path, ...[change.before, change.after].map((file) => file && file.sha256 + file.target)],
    queryFn: async ({ signal }) => parseHunks(await (await client.download(api.WorkspaceService.method.diffWorkspace, { sessionId, comparison }, { signal })).text()),
    enabled: isOpen && size > 0,
    staleTime: (query) => (query.state.data ? "static" : 0),
    placeholderData: keepPreviousData,
  });

  return (
    <section className="file" aria-label={path}>
      <div className="row file-header">
        <button className="summary grow" aria-expanded={isOpen} onClick={() => onToggle(!isOpen)}>
          <ChevronRight className="chevron" />
          <code className="clip">{path}</code>
          {(!change.before || !change.after) && <span className="muted small">{change.after ? "new" : "deleted"}</span>}
        </button>
        {!change.binary && <LineCounts changes={[change]} />}
        {change.after && (
          <Link className="button icon" aria-label={`View ${path}`} title="View the file" href={hrefOf("files", { at: change.toId, path })}>
            <FileText />
          </Link>
        )}
      </div>
      {isOpen && size === 0 && <p className="muted small pad">{change.binary ? "This file is binary, or too large to compare." : change.before && change.after ? "Only its mode has changed." : "This file is empty."}</p>}
      {isOpen && size > 0 && (
        // It has about its final height while it loads, so that the list does not ask for files that are far off.
        <div style={{ minHeight: lines.data ? undefined : (Math.min(size, linesAtOnce) + 3) * 20 }}>
          <Loaded query={lines}>{(known) => <CommentableLines path={path} lines={known} />}</Loaded>
        </div>
      )}
    </section>
  );
}

/** A click on a line's number starts a comment, and one with Shift extends it to a range. */
function CommentableLines({ path, lines: latest }: { path: string; lines: Line[] }) {
  const { sessionId, canRun } = useSession();
  const [comments, setComments] = useComments(sessionId);
  const [range, setRange] = useState<{ anchor: number; end: number; lines: Line[] }>();
  // While a comment is written, a live diff stands still, so that the range keeps its lines.
  const lines = range?.lines ?? latest;
  const [text, setText] = useState("");
  const [shown, setShown] = useState(linesAtOnce);
  const first = range ? Math.min(range.anchor, range.end) : -1;
  const last = range ? Math.max(range.anchor, range.end) : -1;
  const own = comments.filter((comment) => comment.path === path);
  const adrift = own.filter((comment) => !lines.some((line) => endsAt(comment, line)));
  const close = () => {
    setRange(undefined);
    setText("");
  };
  const show = (comment: Comment) => (
    <div key={comments.indexOf(comment)} className="comment row">
      <p className="grow verbatim">
        <span className="muted small">On {placeOf(comment)}: </span>
        {comment.text}
      </p>
      <button className="icon" aria-label="Remove the comment" onClick={() => setComments(comments.filter((other) => other !== comment))}>
        <X />
      </button>
    </div>
  );
  const picked = lines.slice(first, last + 1);
  const editor = range && (
    <form
      className="comment stack"
      onSubmit={(event) => {
        setComments([...comments, { path, lines: picked, text: valuesOf(event).text ?? "" }]);
        close();
      }}
    >
      <textarea name="text" required autoFocus rows={2} aria-label={`Comment on ${placeOf({ lines: picked })}`} value={text} onChange={(event) => setText(event.target.value)} onKeyDown={submitOnModEnter} />
      <div className="row wrap">
        <button className="primary">Add comment</button>
        <button type="button" onClick={close}>
          Discard
        </button>
        <span className="muted small">It goes with your next message.</span>
      </div>
    </form>
  );

  return (
    <>
      <DiffLines
        lines={lines.slice(0, shown)}
        language={languageOf(path)}
        onPick={(index, extend) => canRun && setRange({ anchor: extend && range ? range.anchor : index, end: index, lines })}
        isPicked={(index) => index >= first && index <= last}
        below={(index) => (
          <>
            {own.filter((comment) => endsAt(comment, lines[index]!)).map(show)}
            {index === last && editor}
          </>
        )}
      />
      {adrift.map(show)}
      {lines.length > shown && (
        <button className="more" onClick={() => setShown(shown + linesAtOnce)}>
          Show more ({plural(lines.length - shown, "line")} left)
        </button>
      )}
    </>
  );
}
