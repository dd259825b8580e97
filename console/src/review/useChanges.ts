import type { MessageInitShape } from "@bufbuild/protobuf";
import { useEffect, useState } from "react";
import { api } from "turnstead";

import { reasonOf, sleep, streams } from "../lib/client";

export type Comparison = MessageInitShape<typeof api.ComparisonSchema>;

export interface ChangeList {
  changes: api.ListChangesResponse[];
  isWhole: boolean;
  error?: Error;
}

/** The first files are shown while the rest still come. */
const firstFiles = 30;
const retryMs = 2000;

export function pathOf(change: api.ListChangesResponse): string {
  return (change.after ?? change.before)?.path ?? "";
}

/**
 * Lists the files of a comparison, and again whenever it or version changes.
 * key names what the user has chosen to see. While that is the same, the earlier list stays until the later is whole.
 */
export function useChanges(sessionId: string, key: string, comparison: Comparison, version: string): ChangeList {
  const compared = JSON.stringify(comparison);
  const [list, setList] = useState<ChangeList & { key: string }>();
  useEffect(() => {
    const reading = new AbortController();
    const request = { sessionId, comparison: JSON.parse(compared) as Comparison, countLines: true };
    const read = async () => {
      const changes: api.ListChangesResponse[] = [];
      for await (const change of streams.stream(api.WorkspaceService.method.listChanges, request, { signal: reading.signal })) {
        changes.push(change);
        if (changes.length === firstFiles) {
          const first = changes.slice();
          setList((earlier) => (earlier?.key === key && earlier.isWhole ? earlier : { key, changes: first, isWhole: false }));
        }
      }
      setList({ key, changes, isWhole: true });
    };
    const readUntilAnswered = (): Promise<void> =>
      read().catch(async (error: Error) => {
        if (reading.signal.aborted) {
          return;
        }
        if (!["unavailable", "overloaded"].includes(reasonOf(error))) {
          return setList({ key, changes: [], isWhole: false, error });
        }
        await sleep(retryMs);
        return readUntilAnswered();
      });
    void readUntilAnswered();
    return () => reading.abort();
  }, [sessionId, key, compared, version]);
  return list?.key === key ? list : { changes: [], isWhole: false };
}
