import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { api } from "turnstead";

import { Store, useStore } from "../lib/store";

type Tone = "good" | "busy" | "warn" | "bad";

const tones: Record<string, Tone> = {
  completed: "good",
  delivered: "good",
  published: "good",
  current: "good",
  ready: "good",
  active: "good",
  up: "good",
  running: "busy",
  starting: "busy",
  "needs you": "warn",
  paused: "warn",
  waiting: "warn",
  draining: "warn",
  failed: "bad",
  down: "bad",
  expired: "bad",
};

export function Status({ children }: { children: string }) {
  return <span className={`status ${tones[children] ?? ""}`}>{children}</span>;
}

export function statusName(status: api.RunStatus): string {
  const own: Partial<Record<api.RunStatus, string>> = { [api.RunStatus.PENDING]: "queued", [api.RunStatus.PAUSED]: "needs you", [api.RunStatus.UNSPECIFIED]: "new" };
  return own[status] ?? api.RunStatus[status].toLowerCase();
}

export function isOpen(run: { status: api.RunStatus }): boolean {
  return [api.RunStatus.PENDING, api.RunStatus.RUNNING, api.RunStatus.PAUSED].includes(run.status);
}

/** That of the session's open run, or else how its last one ended. */
export function SessionStatus({ session }: { session: api.Session }) {
  const open: Record<string, string> = { pending: "queued", running: "running", paused: "needs you" };
  return <Status>{open[session.status] ?? statusName(session.lastRunStatus)}</Status>;
}

const ticks = new Store(0);
setInterval(() => ticks.set(ticks.get() + 1), 20_000);

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
const units = [["day", 86_400], ["hour", 3600], ["minute", 60]] as const;

/** How long ago, or how soon. The exact time is its tooltip. */
export function Time({ of }: { of?: Timestamp }) {
  useStore(ticks);
  if (!of) {
    return null;
  }
  const date = timestampDate(of);
  const seconds = (date.getTime() - Date.now()) / 1000;
  const unit = units.find(([, size]) => Math.abs(seconds) >= size);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {unit ? relative.format(Math.round(seconds / unit[1]), unit[0]) : seconds > 5 ? "within a minute" : "just now"}
    </time>
  );
}
