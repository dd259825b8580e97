import { Bell, BellOff, Bot, CalendarClock, ChartColumn, KeyRound, ListOrdered, LogOut, type LucideIcon, Menu, MessagesSquare, Server, SunMoon, Webhook } from "lucide-react";
import { type ComponentType, lazy, Suspense, useEffect, useState } from "react";

import { type Access, useAccess } from "./lib/access";
import { isConnected } from "./lib/client";
import { credentials, signOut } from "./lib/credentials";
import { forgetDrafts } from "./lib/drafts";
import { useFeed } from "./lib/feed";
import { base, href, Link, useRoute } from "./lib/router";
import { useStore, useStored } from "./lib/store";
import { Sessions } from "./sessions/Sessions";
import { ConfirmHost } from "./ui/Dialog";
import { Boundary, Empty, Loading } from "./ui/States";

interface Section {
  path: string;
  label: string;
  icon: LucideIcon;
  view: ComponentType;
  isAllowed: (access: Access) => boolean;
}

const isAdmin = ({ caller }: Access) => caller.admin;

const sections: Section[] = [
  { path: "sessions", label: "Sessions", icon: MessagesSquare, view: Sessions, isAllowed: ({ can }) => can("sessions:read") },
  { path: "agents", label: "Agents", icon: Bot, view: lazy(() => import("./operate/Agents")), isAllowed: ({ canOn, caller }) => canOn("read") && !caller.sessionId },
  { path: "schedules", label: "Schedules", icon: CalendarClock, view: lazy(() => import("./operate/Schedules")), isAllowed: ({ can }) => can("schedules:read") },
  { path: "secrets", label: "Secrets", icon: KeyRound, view: lazy(() => import("./operate/Secrets")), isAllowed: ({ can }) => can("secrets:read") },
  { path: "webhooks", label: "Webhooks", icon: Webhook, view: lazy(() => import("./operate/Webhooks")), isAllowed: ({ can }) => can("webhooks:read") },
  {
    path: "usage",
    label: "Usage",
    icon: ChartColumn,
    view: lazy(() => import("./operate/Usage")),
    isAllowed: ({ can, canOn, caller }) => (can("sessions:read") || canOn("run")) && !caller.sessionId,
  },
  { path: "queue", label: "Queue", icon: ListOrdered, view: lazy(() => import("./operate/Queue")), isAllowed: isAdmin },
  { path: "nodes", label: "Nodes", icon: Server, view: lazy(() => import("./operate/Nodes")), isAllowed: isAdmin },
];

/** The navigation, and the view that the address names. */
export function Shell() {
  const access = useAccess();
  const { parts } = useRoute();
  const [notifies, setNotifies] = useStored<boolean>("notifies");
  const [isMenuOpen, setMenuOpen] = useState(false);
  useFeed(notifies ?? false);
  const allowed = sections.filter((section) => section.isAllowed(access));
  const current = parts[0] ? allowed.find((section) => section.path === parts[0]) : allowed[0];
  const leave = () => {
    forgetDrafts(access.caller);
    signOut();
  };

  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <header className="sidebar" data-open={isMenuOpen}>
        <div className="row">
          <Link className="brand" href={base}>
            <img src={`${base}icon.svg`} alt="" /> Turnstead
          </Link>
          <button className="icon narrow-only push" aria-label="Menu" aria-expanded={isMenuOpen} onClick={() => setMenuOpen(!isMenuOpen)}>
            <Menu />
          </button>
        </div>
        <nav aria-label="Sections">
          {allowed.map((section) => (
            <Link key={section.path} href={href([section.path])} aria-current={section === current ? "page" : undefined} onClick={() => setMenuOpen(false)}>
              <section.icon /> {section.label}
            </Link>
          ))}
        </nav>
        <div className="row account">
          <span className="muted clip grow">{access.caller.userId || (access.caller.admin ? "Admin" : "")}</span>
          <NotifyButton isOn={notifies ?? false} onChange={setNotifies} />
          <ThemeButton />
          {useStore(credentials) && (
            <button className="icon" aria-label="Sign out" title="Sign out" onClick={leave}>
              <LogOut />
            </button>
          )}
        </div>
      </header>
      <main id="main" tabIndex={-1}>
        <div role="status">{!useStore(isConnected) && <p className="offline">The server does not answer. Reconnecting…</p>}</div>
        <Boundary key={parts.slice(0, 2).join("/")}>
          <Suspense fallback={<Loading />}>
            {current ? <current.view /> : <Empty title="Nothing here">There is no such page, or your token does not allow it.</Empty>}
          </Suspense>
        </Boundary>
      </main>
      <ConfirmHost />
    </div>
  );
}

function NotifyButton({ isOn, onChange }: { isOn: boolean; onChange: (isOn: boolean) => void }) {
  if (!("Notification" in window)) {
    return null;
  }
  const toggle = async () => onChange(!isOn && (await Notification.requestPermission()) === "granted");
  const label = "Notify me when a run ends or waits";
  return (
    <button className="icon" aria-label={label} title={label} aria-pressed={isOn} onClick={() => void toggle()}>
      {isOn ? <Bell /> : <BellOff />}
    </button>
  );
}

function ThemeButton() {
  const [theme, setTheme] = useStored<string>("theme");
  useEffect(() => {
    document.documentElement.style.colorScheme = theme ?? "";
  }, [theme]);
  // Choosing the system's own theme goes back to following it.
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  return (
    <button className="icon" aria-label="Switch between light and dark" title="Switch between light and dark" onClick={() => setTheme(theme ? undefined : other)}>
      <SunMoon />
    </button>
  );
}
