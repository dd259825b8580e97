import { useCallback, useMemo, useSyncExternalStore } from "react";

/** A value outside React that components can follow. */
export class Store<T> {
  readonly #listeners = new Set<() => void>();

  constructor(private value: T) {}

  get = (): T => this.value;

  set(value: T): void {
    this.value = value;
    this.#listeners.forEach((listener) => listener());
  }

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** Rises with each write to localStorage, by this tab or by another. */
const writes = new Store(0);
addEventListener("storage", () => writes.set(writes.get() + 1));

/** State that outlasts a reload, and that all tabs share. Setting it to undefined forgets it. */
export function useStored<T>(name: string): [T | undefined, (value: T | undefined) => void] {
  const key = `turnstead.${name}`;
  const text = useSyncExternalStore(writes.subscribe, () => localStorage.getItem(key));
  const set = useCallback(
    (value: T | undefined) => {
      if (value === undefined) {
        localStorage.removeItem(key);
      } else {
        localStorage.setItem(key, JSON.stringify(value));
      }
      writes.set(writes.get() + 1);
    },
    [key],
  );
  return [useMemo(() => (text === null ? undefined : (JSON.parse(text) as T)), [text]), set];
}

export function forgetStored(prefix: string): void {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(`turnstead.${prefix}`));
  keys.forEach((key) => localStorage.removeItem(key));
  writes.set(writes.get() + 1);
}

const visible = new Store(!document.hidden);
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));

/** Over HTTP/1.1 a browser has six connections to a host for all its tabs, so a hidden tab gives up its streams. */
export function useIsVisible(): boolean {
  return useStore(visible);
}
