// The world's tables, from its catalog.
import { signal } from "@preact/signals";
import { resultsOf } from "../../wasm/reply.ts";
import { poll } from "./polling.ts";

export interface Field {
  name: string;
  type: string;
}

const CROWDED_ROWS = 25_000;
export const VAST_ROWS = 1_000_000;

export interface Table {
  name: string;
  kind: "component" | "template" | "singleton" | "event" | "relation" | "grid" | "spatial";
  /** It has more than CROWDED_ROWS, or than VAST_ROWS. */
  isCrowded?: boolean;
  isVast?: boolean;
  fields: Field[];
  axes: { name: string; size: number }[];
  /** The components and templates that a template includes. */
  parts: string[];
}

export const entitiesTable: Table = {
  name: "ecs_entities",
  kind: "component",
  fields: [
    { name: "name", type: "TEXT" },
    { name: "parent", type: "ENTITY" },
    { name: "enabled", type: "BOOL" },
  ],
  axes: [],
  parts: [],
};

/** Undefined until the world has answered. */
export const schema = signal<readonly Table[]>();

export const tablesOfKind = (...kinds: Table["kind"][]) =>
  (schema.value ?? []).filter((table) => kinds.includes(table.kind));

export const tableNamed = (name: string) =>
  name === entitiesTable.name ? entitiesTable : schema.value?.find((table) => table.name === name);

export const hasEntities = (table: Table) => table.kind === "component" || table.kind === "template";

export const isNumeric = (field: Field) => !/^(TEXT|BLOB|BYTES|ENTITY)/.test(field.type);

/** A table's own fields, and then those of its parts, by the names of their columns. */
const allFieldsOf = (table: Table): Field[] => [
  ...table.fields,
  ...table.parts.flatMap((part) =>
    (tableNamed(part)?.fields ?? []).map(({ name, type }) => ({ name: `${part}_${name}`, type })),
  ),
];

export function typeOf(table: Table | undefined, column: string | null): string | undefined {
  if (table && hasEntities(table) && column === "entity") return "ENTITY";
  return table && allFieldsOf(table).find((field) => field.name === column)?.type;
}

export const columnsOf = (table: Table) => [
  ...(hasEntities(table) ? ["entity"] : table.axes.map((axis) => axis.name)),
  ...allFieldsOf(table).map((field) => field.name),
];

/** The templates, with each before those that it includes. */
export const templatesBySpecificity = () =>
  tablesOfKind("template").toSorted((a, b) => b.parts.length - a.parts.length);

// Each list is one value, since a reply has only the first rows of a statement.
const CATALOG = `SELECT
  (SELECT json_group_array(json_array(name, kind, rows > ${CROWDED_ROWS}, rows > ${VAST_ROWS})) FROM ecs_components),
  (SELECT json_group_array(json_array(component, name, type)) FROM ecs_fields),
  (SELECT json_group_array(json_array(component, name, size)) FROM ecs_keys WHERE size),
  (SELECT json_group_array(json_array(template, component)) FROM ecs_template_components)`;

function readCatalog(lists: string[]): Table[] {
  const [tables, fields, axes, parts] = lists.map((list) => JSON.parse(list) as unknown) as [
    [string, Table["kind"], number, number][],
    [string, string, string][],
    [string, string, number][],
    [string, string][],
  ];
  const byName = new Map<string, Table>(
    tables.map(([name, kind, crowded, vast]) => [
      name,
      { name, kind, isCrowded: crowded === 1, isVast: vast === 1, fields: [], axes: [], parts: [] },
    ]),
  );
  for (const [table, name, type] of fields) byName.get(table)?.fields.push({ name, type });
  for (const [table, name, size] of axes) byName.get(table)?.axes.push({ name, size });
  for (const [table, part] of parts) byName.get(table)?.parts.push(part);
  return [...byName.values()];
}

let known = "";

/** Call it when the world is another one, so that no pane asks that for the tables of the last. */
export function forgetSchema(): void {
  known = "";
  schema.value = undefined;
}

/** A failure here is one of the connection, which the status reports. */
export function followSchema(): void {
  poll(
    "rows",
    CATALOG,
    { seconds: 2, part: 0.02 },
    (reply) => {
      const lists = (resultsOf(reply)[0]?.rows[0] ?? []) as string[];
      if (lists.join() !== known) schema.value = readCatalog(lists);
      known = lists.join();
    },
    () => undefined,
  );
}
