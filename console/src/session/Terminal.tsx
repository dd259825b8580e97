import "@xterm/xterm/css/xterm.css";

import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Screen } from "@xterm/xterm";
import { useEffect, useRef, useState } from "react";
import { api } from "turnstead";

import { client, useAction } from "../lib/client";
import { useRoute } from "../lib/router";
import { confirm } from "../ui/Dialog";
import { Empty, Problem } from "../ui/States";
import { AtChoice } from "./AtChoice";
import { useSession } from "./context";
import { connect } from "./terminalSocket";

const previews = api.PreviewService.method;

/** A tab remembers its shell, which outlasts a reload or a look at another panel by a minute. */
function useOpenTerminal(sessionId: string) {
  const key = `turnstead.terminal.${sessionId}`;
  const [id, setId] = useState(sessionStorage.getItem(key) ?? "");
  const remember = (next: string) => {
    sessionStorage.setItem(key, next);
    setId(next);
  };
  return [id, remember] as const;
}

export default function Terminal() {
  const { query } = useRoute();
  const { sessionId } = useSession();
  const [terminalId, setTerminalId] = useOpenTerminal(sessionId);
  const [ending, setEnding] = useState("");
  const act = useAction();
  const start = () =>
    act.mutate(async () => {
      setTerminalId((await client.call(previews.createTerminal, { sessionId, checkpointId: query.at })).id);
      setEnding("");
    });
  const close = async () => {
    await client.call(previews.deleteTerminal, { sessionId, terminalId });
    setTerminalId("");
  };
  const isRunning = terminalId !== "" && ending === "";

  return (
    <>
      <div className="toolbar row wrap">
        {!isRunning && <AtChoice latest="The newest files" />}
        <span className="muted small grow own-line" role="status">
          {(terminalId && ending) || "This shell has a copy of the files. Changes are not saved."}
        </span>
        {isRunning ? (
          <button onClick={() => confirm({ title: "Close this terminal?", consequence: "Whatever runs in it ends, and its files are gone.", verb: "Close", action: close })}>Close</button>
        ) : (
          <button className="primary" disabled={act.isPending} onClick={start}>
            Open a shell
          </button>
        )}
      </div>
      <Problem error={act.error} />
      {terminalId ? <Shell key={terminalId} terminalId={terminalId} onEnd={setEnding} /> : <Empty title="No shell is open">It gets a computer of its own, so it disturbs no run. Shift-Tab leaves it.</Empty>}
    </>
  );
}

function Shell({ terminalId, onEnd }: { terminalId: string; onEnd: (why: string) => void }) {
  const { sessionId } = useSession();
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = box.current!;
    const style = getComputedStyle(element);
    const screen = new Screen({ fontFamily: style.fontFamily, fontSize: 13, theme: { background: style.backgroundColor, foreground: style.color } });
    const fit = new FitAddon();
    screen.loadAddon(fit);
    screen.open(element);
    // The shell takes Tab, so a keyboard needs another way out.
    screen.attachCustomKeyEventHandler((event) => !(event.key === "Tab" && event.shiftKey));
    fit.fit();
    screen.focus();
    const resizing = new ResizeObserver(() => fit.fit());
    resizing.observe(element);
    const disconnect = connect(sessionId, terminalId, screen, onEnd);
    return () => {
      disconnect();
      resizing.disconnect();
      screen.dispose();
    };
  }, [sessionId, terminalId, onEnd]);
  return (
    <div className="terminal-box">
      <div ref={box} />
    </div>
  );
}
