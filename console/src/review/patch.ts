export interface Line {
  /** A gap stands between two hunks. */
  kind: "same" | "added" | "deleted" | "gap";
  text: string;
  /** Its number before and after the change. A side that lacks the line has none. */
  before?: number;
  after?: number;
}

/** Reads the hunks of one file's unified diff. */
export function parseHunks(patch: string): Line[] {
  const lines: Line[] = [];
  let before = 0;
  let after = 0;
  let isInHunk = false;
  for (const line of patch.split("\n")) {
    const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (header) {
      isInHunk = true;
      before = Number(header[1]);
      after = Number(header[2]);
      if (lines.length > 0) {
        lines.push({ kind: "gap", text: "" });
      }
    } else if (line.startsWith("diff --git ")) {
      // A file that becomes a link is given twice, and the second header has lines that begin with + and -.
      isInHunk = false;
    } else if (isInHunk && line.startsWith("+")) {
      lines.push({ kind: "added", text, after: after++ });
    } else if (isInHunk && line.startsWith("-")) {
      lines.push({ kind: "deleted", text, before: before++ });
    } else if (isInHunk && line.startsWith(" ")) {
      lines.push({ kind: "same", text, before: before++, after: after++ });
    }
  }
  return lines;
}

export const signs = { same: " ", added: "+", deleted: "-", gap: "…" };
