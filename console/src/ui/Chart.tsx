import { Area, Bar, CartesianGrid, ComposedChart, Legend, Line, Pie, PieChart, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";

import { count } from "../lib/format";
import type { ChartSpec } from "./chartSpec";

const colour = (index: number) => `var(--series-${index % 6})`;
const axis = { tick: { fill: "var(--muted)", fontSize: 12 }, tickLine: false, axisLine: false };
const tooltip = { contentStyle: { background: "var(--surface)", border: "1px solid var(--line)", borderRadius: 8 }, itemStyle: { color: "var(--text)" } };
const legend = { iconType: "circle", iconSize: 8, formatter: (name: string) => <span className="muted small">{name}</span> } as const;

export default function Chart({ spec, format = count }: { spec: ChartSpec; format?: (value: number) => string }) {
  return (
    <figure className="chart">
      {spec.title && (
        <figcaption>
          <strong>{spec.title}</strong> <span className="muted">{spec.description}</span>
        </figcaption>
      )}
      <ResponsiveContainer height={240}>{spec.type === "pie" ? pieOf(spec) : seriesOf(spec, format)}</ResponsiveContainer>
    </figure>
  );
}

// Recharts takes a row's further fields for attributes of its shape, so rows are rebuilt with only what is drawn.

function pieOf({ data, nameKey = "", valueKey = "", title }: ChartSpec) {
  const slices = data.map((row, i) => ({ name: String(row[nameKey]), value: Number(row[valueKey]), fill: colour(i) }));
  return (
    <PieChart title={title ?? "Chart"}>
      <Pie data={slices} dataKey="value" innerRadius="55%" stroke="var(--surface)" isAnimationActive={false} />
      <Tooltip {...tooltip} />
      <Legend {...legend} />
    </PieChart>
  );
}

function seriesOf({ type, data, config, xKey = "", yKeys = [], title }: ChartSpec, format: (value: number) => string) {
  const rows = data.map((row) => ({ label: String(row[xKey]), ...Object.fromEntries(yKeys.map((key, i) => [`series${i}`, Number(row[key] ?? 0)])) }));
  const isSideways = type === "bar-horizontal";
  const labels = { ...axis, type: "category", dataKey: "label" } as const;
  const values = { ...axis, type: "number", tickFormatter: format } as const;
  return (
    <ComposedChart data={rows} layout={isSideways ? "vertical" : "horizontal"} title={title ?? "Chart"}>
      <CartesianGrid stroke="var(--line)" vertical={isSideways} horizontal={!isSideways} />
      <XAxis {...(isSideways ? values : labels)} />
      <YAxis {...(isSideways ? labels : values)} width="auto" />
      <Tooltip {...tooltip} formatter={(value) => format(Number(value))} />
      {yKeys.length > 1 && <Legend {...legend} />}
      {yKeys.map((key, i) => {
        const series = { dataKey: `series${i}`, name: String(config?.[key]?.label ?? key), isAnimationActive: false };
        const stackId = type.endsWith("stacked") ? "all" : undefined;
        if (type === "line") {
          return <Line key={key} {...series} stroke={colour(i)} strokeWidth={2} dot={false} />;
        } else if (type.startsWith("area")) {
          return <Area key={key} {...series} stackId={stackId} stroke={colour(i)} fill={colour(i)} fillOpacity={0.25} />;
        }
        return <Bar key={key} {...series} stackId={stackId} fill={colour(i)} maxBarSize={40} />;
      })}
    </ComposedChart>
  );
}
