import type { Terminal as Screen } from "@xterm/xterm";

import { currentToken } from "../lib/credentials";
import { sentence } from "../lib/format";

const maxFrame = 32 << 10;
const reconnectMs = 1000;

interface Control {
  offset?: number;
  waiting_for?: string;
  exit_code?: number;
  error?: { message: string; details?: { reason?: string }[] };
}

/** Joins a screen to a terminal's WebSocket, and reconnects from where it was. It returns the function that ends that. */
export function connect(sessionId: string, terminalId: string, screen: Screen, onEnd: (why: string) => void): () => void {
  const url = `${location.origin.replace(/^http/, "ws")}/v1/sessions/${encodeURIComponent(sessionId)}/terminals/${terminalId}/socket`;
  const size = () => ({ columns: screen.cols, rows: screen.rows });
  let socket: WebSocket | undefined;
  let offset = 0;
  let isOver = false;
  /** Keys that were typed while there was no socket. */
  let unsent: Uint8Array<ArrayBuffer>[] = [];

  const flush = () => {
    if (socket?.readyState === WebSocket.OPEN) {
      unsent.forEach((keys) => socket?.send(keys));
      unsent = [];
    }
  };
  const end = (why: string) => {
    isOver = true;
    onEnd(why);
  };
  const obey = (control: Control) => {
    offset = control.offset ?? offset;
    const reason = control.error?.details?.find((detail) => detail.reason)?.reason;
    if (control.waiting_for) {
      screen.writeln(sentence(control.waiting_for));
    } else if (control.exit_code !== undefined) {
      end(`The shell has exited with code ${control.exit_code}.`);
    } else if (control.error && reason && reason !== "overloaded") {
      // An error with no reason is a service that has gone away, and the next socket may do better.
      end(sentence(control.error.message));
    }
  };
  const open = async () => {
    const token = await currentToken();
    if (isOver) {
      return;
    }
    socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      socket?.send(JSON.stringify({ token, offset, ...size() }));
      flush();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      if (typeof data === "string") {
        return obey(JSON.parse(data) as Control);
      }
      offset += data.byteLength;
      screen.write(new Uint8Array(data));
    };
    socket.onclose = () => setTimeout(() => void open(), reconnectMs);
  };

  screen.onData((text) => {
    const keys = new TextEncoder().encode(text);
    for (let at = 0; at < keys.length; at += maxFrame) {
      unsent.push(keys.subarray(at, at + maxFrame));
    }
    flush();
  });
  screen.onResize(() => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(size())));
  void open();
  return () => {
    isOver = true;
    socket?.close();
  };
}
