// What to draw of a world, and the SQL that fetches it as arrays.
import {
  hasEntities,
  isNumeric,
  VAST_ROWS,
  schema,
  type Table,
  tableNamed,
  templatesBySpecificity,
} from "../world/schema.ts";
import { identifier, literal } from "../world/sql.ts";

export type FieldName = readonly [table: string, field: string];

export const roles = ["x", "y", "radius", "angle", "grid"] as const;
export type Role = (typeof roles)[number];

/** The field that plays each role, or null for none. */
export type Scene = Partial<Record<Role, FieldName | null>>;

export const MAX_GRID_SIDE = 1024;
const MAX_KINDS = 12;

/** The numeric fields that could play a role. Those of a point must be of one row, or of one entity. */
export function candidates(role: Role, x?: FieldName | null): FieldName[] {
  const base = x ? tableNamed(x[0]) : undefined;
  const fits = (table: Table) => {
    if (role === "grid") return table.kind === "grid";
    if (role === "x") return table.kind === "component" || table.kind === "relation";
    return base?.kind === "component" ? table.kind === "component" : table === base;
  };
  return (schema.value ?? [])
    .filter(fits)
    .flatMap((table) => table.fields.filter(isNumeric).map((field) => [table.name, field.name] as const));
}

export const sameField = (a?: FieldName | null, b?: FieldName | null) => a?.[0] === b?.[0] && a?.[1] === b?.[1];

function guess(role: Role, fields: FieldName[], x?: FieldName | null): FieldName | undefined {
  const named = fields.filter(([, field]) => field.toLowerCase() === role);
  if (role === "grid") return fields[0];
  if (role === "x") {
    const ofEntities = named.filter(([table]) => tableNamed(table)?.kind === "component");
    const hasGrid = candidates("grid").length > 0;
    return (
      ofEntities.find(([table]) => /^(pos|loc|trans)/i.test(table)) ??
      ofEntities[0] ??
      named[0] ??
      (hasGrid ? undefined : fields[0])
    );
  }
  if (role !== "y") return named[0];
  const others = fields.filter((field) => !sameField(field, x));
  return named.find(([table]) => table === x?.[0]) ?? others.find(([table]) => table === x?.[0]) ?? others[0];
}

/** Keeps the choices that the world still allows, and guesses the others from the fields' names. */
export function completeScene(chosen: Scene): Scene {
  const scene: Scene = {};
  for (const role of roles) {
    const fields = candidates(role, scene.x);
    const choice = chosen[role];
    scene[role] =
      choice === null
        ? null
        : (fields.find((field) => sameField(field, choice)) ?? guess(role, fields, scene.x) ?? null);
  }
  return scene;
}

/** A point is some FLOAT32s, perhaps after an id. Offsets are in words of 4 bytes, and -1 for none. */
export interface PointLayout {
  stride: number;
  hasIds: boolean;
  /** y follows it. */
  x: number;
  radius: number;
  angle: number;
  kind: number;
  /** The templates that `kind` counts through. Any other entity has the number after theirs. */
  kinds: string[];
}

const pack = (select: string, types: string) => `SELECT ecs_pack(${literal(select)}, '${types}')`;

/** The templates that have the table, if there are several to tell apart. */
function kindsWith(table: Table): string[] {
  const kinds = templatesBySpecificity().filter(({ parts }) => parts.includes(table.name));
  return kinds.length > 1 ? kinds.slice(0, MAX_KINDS).map(({ name }) => name) : [];
}

/** Ids would double the bytes of a crowd, which therefore has them only if `needsIds`. */
export function queryForPoints(
  { x, y, radius, angle }: Scene,
  needsIds: boolean,
): { sql: string; layout: PointLayout } | undefined {
  const base = x && tableNamed(x[0]);
  if (!base || !y) return undefined;
  const hasIds = hasEntities(base) && (needsIds || !base.isCrowded);
  const kinds = kindsWith(base);
  const tables = [
    ...new Set([base.name, ...[y, radius, angle].flatMap((field) => (field ? [field[0]] : [])), ...kinds]),
  ];
  const alias = (table: string) => `t${tables.indexOf(table)}`;
  const floats: string[] = [];
  const first = hasIds ? 2 : 0;
  const add = (column: string) => first + floats.push(column) - 1;
  const addField = (field?: FieldName | null) => (field ? add(`${alias(field[0])}.${identifier(field[1])}`) : -1);
  const tests = kinds.map((kind, i) => `WHEN ${alias(kind)}.entity NOT NULL THEN ${i}`);
  const offsets = {
    x: Math.min(addField(x), addField(y)),
    radius: addField(radius),
    angle: addField(angle),
    kind: kinds.length ? add(`CASE ${tests.join(" ")} ELSE ${kinds.length} END`) : -1,
  };
  const joins = tables
    .slice(1)
    .map((table) => ` LEFT JOIN ${identifier(table)} ${alias(table)} ON ${alias(table)}.entity = t0.entity`);
  // A LIMIT makes packing four times as slow, so only a table that needs one gets it.
  const limit = base.isVast ? ` LIMIT ${VAST_ROWS}` : "";
  const select = `SELECT ${hasIds ? "t0.entity, " : ""}${floats.join(", ")} FROM ${identifier(base.name)} t0${joins.join("")}${limit}`;
  return {
    sql: pack(select, hasIds ? `ENTITY${", FLOAT32".repeat(floats.length)}` : "FLOAT32"),
    layout: { ...offsets, hasIds, kinds, stride: first + floats.length + (hasIds ? floats.length % 2 : 0) },
  };
}

export interface CellLayout {
  width: number;
  height: number;
}

/** Of a large grid it takes one corner, and of one with three axes one layer. */
export function queryForCells({ grid }: Scene, layer: number): { sql: string; layout: CellLayout } | undefined {
  const table = grid && tableNamed(grid[0]);
  if (!table) return undefined;
  const [width = 1, height = 1] = table.axes.map((axis) => Math.min(axis.size, MAX_GRID_SIDE));
  const ranges = table.axes.map(({ name, size }, i) =>
    i < 2 ? `${identifier(name)} < ${MAX_GRID_SIDE}` : `${identifier(name)} = ${Math.min(layer, size - 1)}`,
  );
  const select = `SELECT ${identifier(grid[1])} FROM ${identifier(table.name)} WHERE ${ranges.join(" AND ")}`;
  return { sql: pack(select, "FLOAT32"), layout: { width, height } };
}
