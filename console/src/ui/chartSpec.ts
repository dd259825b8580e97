/** A chart, in the form that the chart toolkit gives. */
export interface ChartSpec {
  type: "bar" | "line" | "area" | "pie" | "bar-horizontal" | "bar-stacked" | "area-stacked";
  title?: string;
  description?: string;
  data: Record<string, string | number>[];
  config?: Record<string, { label?: string }>;
  xKey?: string;
  yKeys?: string[];
  nameKey?: string;
  valueKey?: string;
}

const maxRows = 2000;

/** A model can write anything in a block that it calls a chart. */
export function isChartSpec(value: unknown): value is ChartSpec {
  const spec = value as Partial<ChartSpec> | null | undefined;
  const hasKeys = spec?.type === "pie" ? typeof spec.nameKey === "string" && typeof spec.valueKey === "string" : Array.isArray(spec?.yKeys) && spec.yKeys.length <= 32;
  return typeof spec?.type === "string" && hasKeys && Array.isArray(spec.data) && spec.data.length <= maxRows;
}
