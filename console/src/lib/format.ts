import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { api } from "turnstead";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function count(value: number | bigint): string {
  return compact.format(value);
}

export function plural(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "<$0.01" : usd.toLocaleString("en", { style: "currency", currency: "USD" });
}

/** A harness estimates its cost, and Codex gives none, so zero does not mean free. */
export function cost(usd = 0): string {
  return usd > 0 ? dollars(usd) : "–";
}

export function bytes(size: number | bigint): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(Number(size), 1)) / 10), units.length - 1);
  return `${Number((Number(size) / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 1000) {
    return `${Math.round(ms)} ms`;
  } else if (seconds < 60) {
    return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  }
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min ${seconds % 60} s` : `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export function between(from?: Timestamp, to?: Timestamp): number {
  return from && to ? timestampDate(to).getTime() - timestampDate(from).getTime() : 0;
}

export function tokens(usage?: api.Usage): number {
  return usage ? Number(usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens) : 0;
}

/** The server's messages begin in lower case and have no full stop. */
export function sentence(text: string): string {
  return text.replace(/^[a-z]+(?=[ ,:])/, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

/** Returns undefined for what is not JSON, such as a tool's arguments that were cut. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function indentJson(text: string): string {
  return JSON.stringify(parseJson(text), null, 2) ?? text;
}

/** Splits what a person has typed as a list, with commas, spaces or lines. */
export function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** Only a web address may become a link, since any other scheme could run or open something. */
export function isWebAddress(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

const unseen = /[\p{Bidi_Control}\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

/** Puts their codes in place of characters that are not drawn, or that reorder the text around them. */
export function showUnseen(text: string): string {
  return text.replace(unseen, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
}
