// What differs between a recent tick and the one that the world is at.
import { signal } from "@preact/signals";
import type { Cell } from "../../wasm/reply.ts";
import { Pending } from "../widgets/feedback.tsx";
import { Rows } from "../widgets/value.tsx";
import { checkpointOf, currentTick, RECENT_TICKS, setPaused } from "../world/playback.ts";
import { isPaused, useLive } from "../world/polling.ts";
import { tableNamed, typeOf } from "../world/schema.ts";
import { literal, records, withCommas } from "../world/sql.ts";

const MAX_SHOWN = 200;

/** The other tick, if the user has chosen one. By default it is the one before. */
const pinned = signal<number>();
const chosenTable = signal<string>();

function typeOfColumn(column: string, [component, , , , field]: Cell[]): string | undefined {
  if (column === "entity") return "ENTITY";
  const isValue = column === "old" || column === "new";
  return isValue ? typeOf(tableNamed(component as string), field as string | null) : undefined;
}

function Comparison({ from }: { from: number }) {
  const differences = `ecs_differences(${checkpointOf(from)})`;
  const counts = useLive(`SELECT component, count(*) AS count FROM ${differences} GROUP BY 1`, ([result]) =>
    records<{ component: string; count: number }>(result),
  );
  const table = counts.value?.find(({ component }) => component === chosenTable.value)?.component;
  const rows = useLive(
    `SELECT component, entity, ifnull(ecs_key, '') AS key, change, field, old, new FROM ${differences}
     ${table === undefined ? "" : `WHERE component = ${literal(table)}`} LIMIT ${MAX_SHOWN}`,
    ([result]) => result,
  );
  return (
    <div class="scrolls" role="region" aria-label="Differences" tabIndex={0}>
      <div class="bar wraps">
        {!counts.isCurrent && <span class="spinner" />}
        {counts.value?.map(({ component, count }) => (
          <button
            aria-pressed={component === table}
            onClick={() => (chosenTable.value = component === table ? undefined : component)}
          >
            {component} <span class="quiet">{withCommas(count)}</span>
          </button>
        ))}
      </div>
      <Pending live={rows} />
      {rows.value?.count === 0 && <p class="quiet">Nothing differs.</p>}
      {rows.value && rows.value.count > 0 && <Rows result={rows.value} label="Differences" typeOf={typeOfColumn} />}
      {rows.value?.count === MAX_SHOWN && (
        <p class="quiet">
          These are the first {MAX_SHOWN}. For the others, query <code>{differences}</code> in the console.
        </p>
      )}
    </div>
  );
}

function PausedDifferences() {
  const live = useLive(RECENT_TICKS, ([result]) =>
    (result?.rows ?? []).map(([tick]) => tick as number).toSorted((a, b) => a - b),
  );
  const ticks = live.value;
  if (!ticks) return <Pending live={live} />;
  const from =
    ticks.find((tick) => tick === pinned.value) ?? ticks.findLast((tick) => tick < currentTick.value) ?? ticks[0];
  if (from === undefined) return <p class="quiet">No tick has been recorded yet.</p>;
  return (
    <div class="stack">
      <div class="bar">
        <span>
          From tick <b>{from}</b> to tick <b>{currentTick.value}</b>
        </span>
        <input
          class="grows"
          type="range"
          aria-label="Tick to compare with"
          aria-valuetext={`tick ${from}`}
          max={ticks.length - 1}
          value={ticks.indexOf(from)}
          onInput={(event) => (pinned.value = ticks[event.currentTarget.valueAsNumber])}
        />
        <button disabled={pinned.value === undefined} onClick={() => (pinned.value = undefined)}>
          The tick before
        </button>
      </div>
      <Comparison from={from} />
    </div>
  );
}

export function Differences() {
  if (isPaused.value) return <PausedDifferences />;
  return (
    <p class="quiet">
      <button onClick={() => void setPaused(true)}>Pause the world</button> to compare two of its recent ticks.
    </p>
  );
}
