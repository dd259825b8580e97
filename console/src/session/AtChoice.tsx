import { api } from "turnstead";

import { useRoute } from "../lib/router";
import { Choice, type Options } from "../ui/Form";
import { isExecuting, labelOf, useRuns, useSession } from "./context";

/** Chooses the turn whose files a panel shows, as the parameter `at`. */
export function AtChoice({ latest }: { latest: string }) {
  const { query, setQuery } = useRoute();
  const runs = useRuns(useSession().sessionId).data ?? [];
  const turns = runs.filter((run) => run.status === api.RunStatus.COMPLETED || run.savepoint || isExecuting(run));
  const options: Options = [["", latest], ...turns.map((run): [string, string] => [run.id, labelOf(run)])];
  if (query.at && !turns.some((run) => run.id === query.at)) {
    options.push([query.at, `Checkpoint ${query.at.slice(-8)}`]);
  }
  return <Choice label="At which turn" value={query.at} options={options} onChange={(at) => setQuery({ at })} />;
}
