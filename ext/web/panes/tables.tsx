// Any table of the world, of any length. Only the rows that are on the screen are read.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Pending } from "../widgets/feedback.tsx";
import { Rows } from "../widgets/value.tsx";
import { useLive } from "../world/polling.ts";
import { entitiesTable, hasEntities, schema, type Table, tableNamed, typeOf } from "../world/schema.ts";
import { identifier, literal, numberOf, withCommas } from "../world/sql.ts";

/** As in style.css. */
const ROW_HEIGHT = 22;
/** Browsers cap an element's height, so in a longer table a pixel stands for more. */
const MAX_SCROLL_HEIGHT = 4_000_000;

const chosen = signal<string>();

/** SQLite would step through all the rows before `first`, which the first two forms avoid. */
function sqlForRows(table: Table, first: number, count: number): string {
  const name = identifier(table.name);
  const limit = `LIMIT ${count} OFFSET ${first}`;
  if (hasEntities(table))
    return `SELECT t.* FROM ecs_unpack(ecs_pack(${literal(`SELECT entity FROM ${name} ${limit}`)}, 'ENTITY'), 'ENTITY') ids
      CROSS JOIN ${name} t ON t.entity = ids.column1`;
  if (table.kind !== "grid") return `SELECT * FROM ${name} ${limit}`;
  let cells = 1;
  const onAxes = table.axes.map((axis) => {
    const stride = cells;
    cells *= axis.size;
    return `t.${identifier(axis.name)} = places.value / ${stride} % ${axis.size}`;
  });
  return `SELECT t.* FROM generate_series(${first}, ${Math.min(first + count, cells) - 1}) places
    CROSS JOIN ${name} t ON ${onAxes.join(" AND ")}`;
}

function sqlForCount(table: Table): string {
  if (table === entitiesTable) return "SELECT entities FROM ecs_world";
  if (table.kind === "grid") return `SELECT ${table.axes.map((axis) => axis.size).join(" * ")}`;
  return `SELECT rows FROM ecs_components WHERE name = ${literal(table.name)}`;
}

function useRowsThatFit(element: { current: HTMLElement | null }): number {
  const [count, setCount] = useState(1);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() =>
      setCount(Math.max(Math.floor((element.current?.clientHeight ?? 0) / ROW_HEIGHT) - 1, 1)),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return count;
}

function Scroller({ table }: { table: Table }) {
  const scroller = useRef<HTMLDivElement>(null);
  const shownCount = useRowsThatFit(scroller);
  const [first, setFirst] = useState(0);
  const live = useLive(`${sqlForCount(table)}; ${sqlForRows(table, first, shownCount)}`, ([counted, rows]) => ({
    first,
    total: numberOf(counted?.rows[0]?.[0]),
    result: rows ?? { columns: [], rows: [] },
  }));
  const total = live.value?.total ?? 0;
  const last = Math.max(total - shownCount, 0);
  const travel = Math.min(last * ROW_HEIGHT, MAX_SCROLL_HEIGHT);
  const pixelOf = (row: number) => (last ? (row / last) * travel : 0);

  const goTo = (row: number) => {
    const within = Math.min(Math.max(Math.round(row), 0), last);
    setFirst(within);
    scroller.current?.scrollTo({ top: pixelOf(within) });
  };
  const onScroll = () => {
    const top = scroller.current?.scrollTop ?? 0;
    if (Math.abs(top - pixelOf(first)) > 1) setFirst(travel ? Math.min(Math.round((top / travel) * last), last) : 0);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const rows = { ArrowUp: -1, ArrowDown: 1, PageUp: -shownCount, PageDown: shownCount, Home: -total, End: total }[
      event.key
    ];
    if (rows === undefined) return;
    event.preventDefault();
    goTo(first + rows);
  };
  const onWheel = (event: WheelEvent) => {
    if (travel < MAX_SCROLL_HEIGHT || Math.abs(event.deltaY) < Math.abs(event.deltaX)) return;
    event.preventDefault();
    goTo(first + Math.sign(event.deltaY) * Math.ceil(Math.abs(event.deltaY) / ROW_HEIGHT));
  };
  useLayoutEffect(() => {
    if (live.value && first > last) goTo(last);
  });

  const shown = live.value;
  return (
    <>
      <p class="quiet range" role="status">
        {!live.isCurrent && <span class="spinner" />}{" "}
        {shown &&
          (shown.result.rows.length
            ? `Rows ${withCommas(shown.first + 1)} to ${withCommas(shown.first + shown.result.rows.length)} of ${withCommas(total)}`
            : "No rows")}
      </p>
      <div
        class="scroller"
        ref={scroller}
        role="region"
        aria-label="Rows"
        tabIndex={0}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
        onWheel={onWheel}
      >
        <div class="window">
          <Pending live={live} />
          {shown && <Rows result={shown.result} label={table.name} typeOf={(column) => typeOf(table, column)} />}
        </div>
        <div style={{ height: travel }} />
      </div>
    </>
  );
}

export function Tables() {
  const tables = [...(schema.value ?? []).filter((table) => table.kind !== "spatial"), entitiesTable];
  const table = tableNamed(chosen.value ?? "") ?? tables[0] ?? entitiesTable;
  return (
    <div class="tables">
      <select aria-label="Table" value={table.name} onChange={(event) => (chosen.value = event.currentTarget.value)}>
        {tables.map(({ name, kind }) => (
          <option value={name}>{name === entitiesTable.name ? name : `${name} (${kind})`}</option>
        ))}
      </select>
      <Scroller key={table.name} table={table} />
    </div>
  );
}
