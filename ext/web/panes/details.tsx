// The entity or the cell that is selected, and below it the singletons.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../widgets/feedback.tsx";
import { attempt } from "../world/client.ts";
import { useLive } from "../world/polling.ts";
import { entitiesTable, type Table, tableNamed, tablesOfKind } from "../world/schema.ts";
import { selection } from "../world/selection.ts";
import { identifier } from "../world/sql.ts";
import { Fields, type RowOf, sqlForRow } from "./fields.tsx";
import { Cause, type Change, Trace, useLastChanges } from "./trace.tsx";

function LiveRows({ rows, beside }: { rows: RowOf[]; beside?: (table: Table, field?: string) => ComponentChildren }) {
  const live = useLive(rows.map(sqlForRow).join(";"), (results) =>
    rows.map((row, i) => ({ row, cells: results[i]?.rows[0] })),
  );
  if (!rows.length) return null;
  return (
    <>
      <Pending live={live} />
      {live.value?.map(
        ({ row, cells }) =>
          cells && (
            <Fields key={row.table.name} row={row} cells={cells} beside={(field) => beside?.(row.table, field)} />
          ),
      )}
    </>
  );
}

function Title({ children }: { children: ComponentChildren }) {
  return (
    <header>
      <h2>{children}</h2>
      <button class="plain" aria-label="Deselect" onClick={() => (selection.value = undefined)}>
        ✕
      </button>
    </header>
  );
}

function Actions({ entity, missing }: { entity: number; missing: Table[] }) {
  const [chosen, setChosen] = useState("");
  const added = missing.find((table) => table.name === chosen) ?? missing[0];
  return (
    <div class="bar">
      {added && (
        <>
          <select
            class="grows"
            aria-label="Component to add"
            value={added.name}
            onChange={(event) => setChosen(event.currentTarget.value)}
          >
            {missing.map(({ name }) => (
              <option value={name}>{name}</option>
            ))}
          </select>
          <button
            onClick={() =>
              void attempt(`Adding ${added.name}`, `INSERT INTO ${identifier(added.name)}(entity) VALUES (${entity})`)
            }
          >
            Add
          </button>
        </>
      )}
      <button onClick={() => void attempt("Destroying the entity", `SELECT ecs_destroy(${entity})`)}>Destroy</button>
    </div>
  );
}

function EntityFields({ entity, lastChanges }: { entity: number; lastChanges: Change[] }) {
  const where = `entity = ${entity}`;
  const live = useLive(
    `SELECT ecs_alive(${entity}); SELECT component FROM ecs_entity_components WHERE ${where}`,
    ([alive, components]) => ({
      isAlive: alive?.rows[0]?.[0] === 1,
      names: components?.rows.map(([name]) => name) ?? [],
    }),
    { seconds: 0.25, part: 0.03 },
  );
  const has = (table: Table) => live.value?.names.includes(table.name);
  const beside = (table: Table, field?: string) => {
    const change = lastChanges.find((last) => last.component === table.name && last.field === (field ?? null));
    const remove = () => void attempt(`Removing ${table.name}`, `DELETE FROM ${identifier(table.name)} WHERE ${where}`);
    return (
      <>
        {change && <Cause change={change} />}
        {field === undefined && table !== entitiesTable && (
          <button class="plain" aria-label={`Remove ${table.name}`} title={`Remove ${table.name}`} onClick={remove}>
            −
          </button>
        )}
      </>
    );
  };
  return (
    <section aria-label="Selection">
      <Title>
        Entity {entity}{" "}
        <span class="quiet">
          {tablesOfKind("template")
            .filter(has)
            .map(({ name }) => name)
            .join(", ")}
        </span>
      </Title>
      <Pending live={live} />
      {live.value?.isAlive === false && <p class="quiet">It is not alive at this tick.</p>}
      {live.value?.isAlive && (
        <>
          <LiveRows
            rows={[...tablesOfKind("component").filter(has), entitiesTable].map((table) => ({ table, where }))}
            beside={beside}
          />
          <Actions entity={entity} missing={tablesOfKind("component").filter((table) => !has(table))} />
        </>
      )}
    </section>
  );
}

function CellDetails({ grid, coordinates }: { grid: string; coordinates: number[] }) {
  const table = tableNamed(grid);
  const where = table?.axes.map((axis, i) => `${identifier(axis.name)} = ${coordinates[i] ?? 0}`).join(" AND ");
  return (
    <section aria-label="Selection">
      <Title>Cell {coordinates.join(", ")}</Title>
      {table && where && <LiveRows rows={[{ table, where }]} />}
    </section>
  );
}

function AboveSingletons({ children }: { children: ComponentChildren }) {
  return (
    <div class="scrolls">
      {children}
      <LiveRows rows={tablesOfKind("singleton").map((table) => ({ table, where: "1" }))} />
    </div>
  );
}

function EntityDetails({ entity }: { entity: number }) {
  const lastChanges = useLastChanges(entity);
  return (
    <>
      <AboveSingletons>
        <EntityFields entity={entity} lastChanges={lastChanges} />
      </AboveSingletons>
      <Trace entity={entity} lastChanges={lastChanges} />
    </>
  );
}

export function Details() {
  const chosen = selection.value;
  const key = JSON.stringify(chosen);
  return (
    <aside class="details stack" aria-label="Details">
      {chosen && "entity" in chosen ? (
        <EntityDetails key={key} {...chosen} />
      ) : (
        <AboveSingletons>
          {chosen ? (
            <CellDetails key={key} {...chosen} />
          ) : (
            <p class="quiet">Select an entity to edit it, and to see which systems change it.</p>
          )}
        </AboveSingletons>
      )}
    </aside>
  );
}
