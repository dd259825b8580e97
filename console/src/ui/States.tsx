import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";

import { sentence } from "../lib/format";

export function Loading() {
  return (
    <p className="loading" role="status">
      <span className="spinner" /> Loading…
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

/** Shows nothing without an error. The server's messages name their own remedy, with any key or command in backticks. */
export function Problem({ error, children }: { error?: { message: string } | null; children?: ReactNode }) {
  return (
    error && (
      <div className="note bad" role="alert">
        <CircleAlert />
        <p className="grow">{sentence(error.message).split(/`([^`]+)`/).map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}</p>
        {children}
      </div>
    )
  );
}

export interface Readable<T> {
  data: T | undefined;
  error: Error | null;
  refetch: () => unknown;
}

/** Shows a query's data once there is any. If a later read fails, the data stays, below the error. */
export function Loaded<T>({ query, children }: { query: Readable<T>; children: (data: T) => ReactNode }) {
  return (
    <>
      <Problem error={query.error}>
        <button onClick={() => void query.refetch()}>Try again</button>
      </Problem>
      {query.data === undefined ? !query.error && <Loading /> : children(query.data)}
    </>
  );
}

export interface Pageable {
  hasNextPage?: boolean;
  isFetchingNextPage?: boolean;
  fetchNextPage?: () => unknown;
}

export function More({ query, label = "Show more" }: { query: Pageable; label?: string }) {
  return (
    query.hasNextPage && (
      <button className="more" disabled={query.isFetchingNextPage} onClick={() => void query.fetchNextPage?.()}>
        {label}
      </button>
    )
  );
}

/** Keeps a fault in one view, or a part of the console that could not be loaded, from blanking the page. */
export class Boundary extends Component<{ children: ReactNode; fallback?: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) {
      return this.props.children;
    }
    return (
      this.props.fallback ?? (
        <Problem error={{ message: `this view could not be shown: ${this.state.error.message}` }}>
          <button onClick={() => location.reload()}>Reload</button>
        </Problem>
      )
    );
  }
}
