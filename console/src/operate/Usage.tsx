import { timestampDate, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@tanstack/react-query";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { client, useCall } from "../lib/client";
import { cost, count, dollars, tokens } from "../lib/format";
import { useRoute } from "../lib/router";
import Chart from "../ui/Chart";
import { Choice } from "../ui/Form";
import { Figures, Page, Table } from "../ui/Page";
import { Empty, Loaded } from "../ui/States";
import { Time } from "../ui/Status";

const tickets = api.TicketService.method;
const dayMs = 86_400_000;
/** The chart has a colour for each of the largest groups, and one for all the rest. */
const maxSeries = 5;

const groups: Record<string, (total: api.UsageTotal) => string> = { model: (total) => total.model, agent: (total) => total.agentId, user: (total) => total.userId };

export default function Usage() {
  const { query, setQuery } = useRoute();
  const { caller } = useAccess();
  const days = query.days === "7" || query.days === "90" ? Number(query.days) : 30;
  const by = query.by === "agent" || query.by === "user" ? query.by : "model";
  const userId = query.user?.trim();
  // The server's days are those of UTC.
  const start = (Math.floor(Date.now() / dayMs) - days + 1) * dayMs;
  const report = useQuery({
    queryKey: ["usage", start, by, userId],
    queryFn: async ({ signal }) => {
      const request = { userId, startTime: timestampFromMs(start), period: "day", groupBy: by === "user" ? [] : [by], pageSize: 1000 };
      const totals: api.UsageTotal[] = [];
      for await (const page of client.pages(tickets.getUsageReport, request, { signal })) {
        totals.push(...page.totals);
      }
      return totals;
    },
    refetchInterval: 30_000,
  });

  return (
    <Page title="Usage">
      <div className="row wrap">
        <Choice label="Period" value={String(days)} options={["7", "30", "90"].map((n) => [n, `The last ${n} days`])} onChange={(value) => setQuery({ days: value })} />
        <Choice label="Grouped by" value={by} options={Object.keys(groups).map((group) => [group, `By ${group}`])} onChange={(value) => setQuery({ by: value })} />
        <Choice label="Measure" value={query.in} options={[["", "Cost"], ["tokens", "Tokens"]]} onChange={(value) => setQuery({ in: value })} />
        {caller.admin && <input size={12} aria-label="User" placeholder="Any user" value={query.user ?? ""} onChange={(event) => setQuery({ user: event.target.value })} />}
      </div>
      <Loaded query={report}>
        {(totals) => (totals.length > 0 ? <Report totals={totals} start={start} days={days} by={by} inTokens={query.in === "tokens"} /> : <Empty title="Nothing was used in this period" />)}
      </Loaded>
      <Budget userId={userId} />
    </Page>
  );
}

function Report({ totals, start, days, by, inTokens }: { totals: api.UsageTotal[]; start: number; days: number; by: string; inTokens: boolean }) {
  const nameOf = (total: api.UsageTotal) => groups[by]!(total) || `No ${by}`;
  const sums = new Map<string, { cost: number; tokens: number; runs: number }>();
  for (const total of totals) {
    const sum = sums.get(nameOf(total)) ?? { cost: 0, tokens: 0, runs: 0 };
    sums.set(nameOf(total), { cost: sum.cost + (total.usage?.costUsd ?? 0), tokens: sum.tokens + tokens(total.usage), runs: sum.runs + total.runs });
  }
  const measure = inTokens ? "tokens" : "cost";
  const ranked = [...sums].sort(([, a], [, b]) => b[measure] - a[measure]);
  const series = [...ranked.slice(0, maxSeries).map(([name]) => name), ...(ranked.length > maxSeries ? ["Others"] : [])];

  const data = Array.from({ length: days }, (_, day): Record<string, string | number> => {
    return { day: new Date(start + day * dayMs).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" }) };
  });
  for (const total of totals) {
    const row = data[Math.floor((timestampDate(total.periodStartTime!).getTime() - start) / dayMs)] ?? {};
    const rank = series.indexOf(nameOf(total));
    const key = String(rank < 0 ? maxSeries : rank);
    row[key] = Number(row[key] ?? 0) + (inTokens ? tokens(total.usage) : (total.usage?.costUsd ?? 0));
  }
  const config = Object.fromEntries(series.map((label, i) => [i, { label }]));
  const overall = (of: "cost" | "tokens") => ranked.reduce((sum, [, group]) => sum + group[of], 0);

  return (
    <>
      <Figures figures={[["Cost", dollars(overall("cost"))], ["Tokens", count(overall("tokens"))]]} />
      <Chart spec={{ type: "bar-stacked", title: inTokens ? "Tokens a day" : "Cost a day", data, config, xKey: "day", yKeys: Object.keys(config) }} format={inTokens ? count : dollars} />
      <Table
        label="Usage"
        items={ranked}
        keyOf={([name]) => name}
        columns={[
          [by.charAt(0).toUpperCase() + by.slice(1), ([name]) => name],
          ["Runs", ([, sum]) => sum.runs, "number"],
          ["Tokens", ([, sum]) => count(sum.tokens), "number"],
          ["Cost", ([, sum]) => cost(sum.cost), "number"],
        ]}
      />
      <p className="muted small">These costs are the harnesses' estimates, and Codex gives none. A budget is counted at the server's own prices.</p>
    </>
  );
}

function Budget({ userId }: { userId?: string }) {
  const budget = useCall(tickets.getBudget, { userId }, { everyMs: 30_000 });
  return (
    <Loaded query={budget}>
      {(known) => (
        <>
          <h2>{known.userId ? `The budget of ${known.userId}` : "The budget of runs with no user"}</h2>
          {known.limits.length === 0 ? (
            <p className="muted">There is no limit.</p>
          ) : (
            <Table
              label="Budget"
              items={known.limits}
              keyOf={(limit) => limit.period + limit.unit}
              columns={[
                ["Limit", (limit) => `${limit.unit === "usd" ? "Dollars" : "Tokens"} a ${limit.period}`],
                ["Used", (limit) => <meter aria-label={`Used this ${limit.period}`} value={limit.spent} max={limit.limit} />],
                ["Spent", (limit) => [limit.spent, limit.limit].map(limit.unit === "usd" ? dollars : count).join(" of "), "number"],
                ["Renews", (limit) => <Time of={limit.renewTime} />, "number"],
              ]}
            />
          )}
        </>
      )}
    </Loaded>
  );
}
