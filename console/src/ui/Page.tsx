import type { ReactNode } from "react";

import { useTitle } from "../lib/router";
import { Loaded, More, type Pageable, type Readable } from "./States";

export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  useTitle(title);
  return (
    <div className="scroll">
      <div className="page stack">
        <div className="row wrap">
          <h1 className="grow clip">{title}</h1>
          {actions}
        </div>
        {children}
      </div>
    </div>
  );
}

/** A heading and its cell. A column with no heading has a row's actions. */
export type Column<T> = [heading: string, cell: (item: T) => ReactNode, align?: "number"];

interface TableProps<T> {
  label: string;
  columns: Column<T>[];
  keyOf: (item: T) => string;
}

/** On a phone each row becomes a card, whose cells show their headings. */
export function Table<T>({ label, items, columns, keyOf }: TableProps<T> & { items: T[] }) {
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map(([heading, , align]) => (
            <th key={heading} className={align}>
              {heading || <span className="hidden">Actions</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={keyOf(item)}>
            {columns.map(([heading, cell, align]) => (
              <td key={heading} data-heading={heading} className={heading ? align : "actions"}>
                {cell(item)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A table of a query's items, with its loading, empty and error states. */
export function List<T>({ query, empty, ...table }: TableProps<T> & { query: Readable<T[]> & Pageable; empty: ReactNode }) {
  return (
    <>
      <Loaded query={query}>{(items) => (items.length > 0 ? <Table {...table} items={items} /> : empty)}</Loaded>
      <More query={query} />
    </>
  );
}

export function Figures({ figures }: { figures: [label: string, value: ReactNode][] }) {
  return (
    <dl className="figures">
      {figures.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
