import { Pencil, Trash2 } from "lucide-react";
import { type ComponentType, lazy, Suspense, useState } from "react";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { client, reasonOf, useCall } from "../lib/client";
import { dollars } from "../lib/format";
import { href, Link, navigate, useRoute, useTitle } from "../lib/router";
import { Changes } from "../review/Changes";
import { confirm, Dialog } from "../ui/Dialog";
import { Field } from "../ui/Form";
import { Boundary, Empty, Loaded, Loading } from "../ui/States";
import { SessionStatus } from "../ui/Status";
import { Composer } from "./Composer";
import { SessionContext, useSession } from "./context";
import { Conversation } from "./Conversation";

const sessions = api.SessionService.method;

const panels: Record<string, { label: string; view: ComponentType }> = {
  changes: { label: "Changes", view: Changes },
  files: { label: "Files", view: lazy(() => import("../review/Files")) },
  history: { label: "History", view: lazy(() => import("./History")) },
  preview: { label: "Preview", view: lazy(() => import("./Preview")) },
  terminal: { label: "Terminal", view: lazy(() => import("./Terminal")) },
  run: { label: "Run", view: lazy(() => import("./RunDetails")) },
};

export default function SessionPage({ id }: { id: string }) {
  const session = useCall(sessions.getSession, { sessionId: id });
  useTitle(session.data?.name || id);
  if (reasonOf(session.error) === "session_not_found") {
    return <Empty title="There is no such session">It has been deleted, or is another user's.</Empty>;
  }
  return (
    <Loaded query={session}>
      {(known) => (
        <SessionContext value={known}>
          <Header />
          <Panes />
        </SessionContext>
      )}
    </Loaded>
  );
}

function Header() {
  const { session, sessionId, canWrite } = useSession();
  const { can } = useAccess();
  const [isRenaming, setRenaming] = useState(false);
  const source = session.sources[0];
  const facts = [session.agentId, session.userId, source?.gitUrl.replace(/^https?:\/\/|\.git$/g, ""), source?.branch || source?.ref, session.costUsd && dollars(session.costUsd)];
  const remove = async () => {
    await client.call(sessions.deleteSession, { sessionId });
    navigate(href(["sessions"]));
  };
  return (
    <div className="session-header row">
      <div className="grow">
        <h1 className="clip">{session.name || session.id}</h1>
        <p className="muted small clip">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <SessionStatus session={session} />
      {canWrite && (
        <button className="icon" aria-label="Rename the session" title="Rename" onClick={() => setRenaming(true)}>
          <Pencil />
        </button>
      )}
      {can("sessions:delete") && (
        <button
          className="icon"
          aria-label="Delete the session"
          title="Delete"
          onClick={() => confirm({ title: "Delete this session?", consequence: "Its runs are stopped, and its conversation and files are gone for good. Its forks stay.", verb: "Delete", action: remove })}
        >
          <Trash2 />
        </button>
      )}
      {isRenaming && (
        <Dialog
          title="Rename the session"
          verb="Rename"
          onClose={() => setRenaming(false)}
          onSubmit={({ name }) => client.call(sessions.updateSession, { session: { id: sessionId, name }, updateMask: { paths: ["name"] } })}
        >
          <Field label="Name" name="name" required defaultValue={session.name} />
        </Dialog>
      )}
    </div>
  );
}

/** A wide screen has the conversation beside a panel, and a narrow one either of the two. */
function Panes() {
  const { sessionId, canExec, canRun, hrefOf } = useSession();
  const chosen = useRoute().parts[2] ?? "";
  const tabs = Object.entries(panels).filter(([tab]) => tab !== "terminal" || canExec);
  const current = tabs.some(([tab]) => tab === chosen) ? chosen : "";
  const Panel = panels[current || "changes"]!.view;
  return (
    <div className="panes" data-showing={current ? "panel" : "conversation"}>
      <section className="conversation" aria-label="Conversation">
        <Conversation />
        {canRun && <Composer />}
      </section>
      <nav className="tabs" aria-label="Views of the session">
        <Link className="narrow-only" href={href(["sessions", sessionId])} aria-current={current ? undefined : "page"}>
          Chat
        </Link>
        {tabs.map(([tab, { label }]) => (
          <Link key={tab} href={hrefOf(tab)} aria-current={tab === current ? "page" : undefined} data-default={!current && tab === "changes"}>
            {label}
          </Link>
        ))}
      </nav>
      <section className="panel" aria-label={panels[current || "changes"]!.label}>
        <Boundary key={current || "changes"}>
          <Suspense fallback={<Loading />}>
            <Panel />
          </Suspense>
        </Boundary>
      </section>
    </div>
  );
}
