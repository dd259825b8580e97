import { type ComponentProps, useEffect, useMemo } from "react";

import { Store, useStore } from "./store";

export const base = "/console/";

const address = new Store(location.href);
addEventListener("popstate", () => address.set(location.href));

/** Returns the address of a view. A part may hold any character, as a session's id can. Empty parameters are left out. */
export function href(parts: string[], parameters: Record<string, string | undefined> = {}): string {
  const query = new URLSearchParams(Object.entries(parameters).filter((entry): entry is [string, string] => !!entry[1])).toString();
  return base + parts.map(encodeURIComponent).join("/") + (query && `?${query}`);
}

export function navigate(to: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  address.set(location.href);
}

export interface Route {
  parts: string[];
  query: Record<string, string | undefined>;
  /** Changes some of the query's parameters, without a new entry in the history. */
  setQuery: (changes: Record<string, string | undefined>) => void;
}

export function useRoute(): Route {
  const now = useStore(address);
  return useMemo(() => {
    const url = new URL(now);
    const parts = url.pathname.slice(base.length).split("/").filter(Boolean).map(decodeURIComponent);
    const query = Object.fromEntries(url.searchParams);
    return { parts, query, setQuery: (changes) => navigate(href(parts, { ...query, ...changes }), { replace: true }) };
  }, [now]);
}

/** A link to another view. A click with a modifier key is left to the browser. */
export function Link(props: ComponentProps<"a"> & { href: string }) {
  return (
    <a
      {...props}
      onClick={(event) => {
        props.onClick?.(event);
        if (!event.metaKey && !event.ctrlKey && !event.shiftKey && !event.altKey) {
          event.preventDefault();
          navigate(props.href);
        }
      }}
    />
  );
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Turnstead`;
  }, [title]);
}
