import { useQuery } from "@tanstack/react-query";
import { ExternalLink, RotateCw, ScrollText } from "lucide-react";
import { useEffect, useState } from "react";
import { api } from "turnstead";

import { client, sleep, streams, useAction, useCall } from "../lib/client";
import { useRoute } from "../lib/router";
import { useIsVisible } from "../lib/store";
import { Output } from "../ui/Code";
import { Choice } from "../ui/Form";
import { Empty, Loaded, Problem } from "../ui/States";
import { Status } from "../ui/Status";
import { AtChoice } from "./AtChoice";
import { useSession } from "./context";

const previews = api.PreviewService.method;

const statusPollMs = 2000;
const keptLog = 200_000;

export default function Preview() {
  const { query, setQuery } = useRoute();
  const { sessionId, canRun } = useSession();
  const list = useCall(previews.listPreviews, { sessionId });
  return (
    <Loaded query={list}>
      {({ names }) => {
        const name = query.name ?? names[0];
        if (!name) {
          return (
            <Empty title="This agent has no preview">
              Its sandbox can name a server to run, such as <code>{"previews: {web: {command: npm run dev, port: 5173}}"}</code>.
            </Empty>
          );
        }
        const choices = (
          <>
            {names.length > 1 && <Choice label="Which preview" value={name} options={names} onChange={(chosen) => setQuery({ name: chosen })} />}
            <AtChoice latest="Follow the agent" />
          </>
        );
        return canRun ? <Frame key={`${name}/${query.at}`} name={name} at={query.at} choices={choices} /> : <Empty title="Your token cannot start a preview" />;
      }}
    </Loaded>
  );
}

function Frame({ name, at, choices }: { name: string; at?: string; choices: React.ReactNode }) {
  const { sessionId } = useSession();
  const [showsLog, setShowsLog] = useState(false);
  const [loads, setLoads] = useState(0);
  const act = useAction();
  const start = () => client.call(previews.startPreview, { sessionId, name, checkpointId: at });
  // Each start gives a new URL, which would load the frame again, so only the button asks for another.
  const started = useQuery({ queryKey: ["preview", sessionId, name, at, loads], queryFn: start, staleTime: "static", gcTime: 0 });
  const previewId = started.data?.id ?? "";
  const now = useCall(previews.getPreview, { sessionId, previewId }, { enabled: !!previewId, everyMs: statusPollMs }).data;

  return (
    <>
      <div className="toolbar row wrap">
        {choices}
        {now && <Status>{api.PreviewStatus[now.status].toLowerCase()}</Status>}
        <span className="grow" />
        <button className="icon" aria-label="Show its log" title="Log" aria-pressed={showsLog} onClick={() => setShowsLog(!showsLog)}>
          <ScrollText />
        </button>
        <button className="icon" aria-label="Reload" title="Reload" onClick={() => setLoads(loads + 1)}>
          <RotateCw />
        </button>
        <button className="icon" aria-label="Open in a new tab" title="Open in a new tab" onClick={() => act.mutate(async () => open((await start()).url, "_blank", "noreferrer"))}>
          <ExternalLink />
        </button>
      </div>
      <Problem error={act.error} />
      {/* The frame keeps its own origin, which is not the console's. It cannot open a window, or navigate this one. */}
      <Loaded query={started}>{({ url }) => <iframe className="preview" title={`Preview ${name}`} src={url} sandbox="allow-scripts allow-same-origin allow-forms allow-modals" />}</Loaded>
      {showsLog && previewId && <Log previewId={previewId} />}
    </>
  );
}

function Log({ previewId }: { previewId: string }) {
  const { sessionId } = useSession();
  const [text, setText] = useState("");
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) {
      return;
    }
    const following = new AbortController();
    const read = async () => {
      // A log is read from its start each time.
      let all = "";
      for await (const piece of streams.stream(previews.watchPreviewLog, { sessionId, previewId, follow: true }, { signal: following.signal })) {
        all = (all + piece.text).slice(-keptLog);
        setText(all);
      }
    };
    const follow = async () => {
      while (!following.signal.aborted) {
        // The frame shows why a preview has no log.
        await read().catch(() => undefined);
        await sleep(statusPollMs);
      }
    };
    void follow();
    return () => following.abort();
  }, [sessionId, previewId, isVisible]);
  return (
    <div className="log" role="group" aria-label="Log">
      <Output text={text || "Nothing has been printed yet."} />
    </div>
  );
}
