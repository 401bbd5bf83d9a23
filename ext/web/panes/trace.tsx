// Which system changed what, for the entity that is selected.
import { useState } from "preact/hooks";
import type { Cell } from "../../wasm/reply.ts";
import { Pending } from "../widgets/feedback.tsx";
import { currentTick, status, travelExactly } from "../world/playback.ts";
import { useLive } from "../world/polling.ts";
import { tableNamed, typeOf } from "../world/schema.ts";
import { watchesSelection } from "../world/selection.ts";
import { literal, records, textOf } from "../world/sql.ts";

const MAX_SHOWN = 40;
const PACE = { seconds: 0.5, part: 0.08 };

export interface Change {
  tick: number;
  system: string | null;
  component: string;
  change: string;
  field: string | null;
  old: Cell;
  new: Cell;
}

const nameOf = ({ component, field }: Change) => (field === null ? component : `${component}.${field}`);

/** The last change of each field, up to the tick that the world is at. */
export function useLastChanges(entity: number): Change[] {
  const live = useLive(
    `SELECT *, max(rowid) FROM ecs_trace WHERE entity = ${entity} AND tick <= (SELECT tick FROM ecs_world) GROUP BY component, field`,
    ([result]) => records<Change>(result),
    PACE,
  );
  return live.value ?? [];
}

/** Names the system that made a change, and goes to the tick before it. */
export function Cause({ change }: { change: Change }) {
  const before = change.tick - 1;
  const isKept = before >= (status.value?.oldest ?? Infinity);
  const who = change.system ?? "no system";
  return (
    <button
      class="link cause"
      aria-label={`${nameOf(change)} was ${change.change} by ${who} at tick ${change.tick}`}
      title={
        isKept
          ? `Go to tick ${before}, just before ${who} ${change.change} it`
          : `Tick ${before} is not among the recent ticks`
      }
      aria-disabled={!isKept}
      onClick={() => void travelExactly(before)}
    >
      <span class="label">{who}</span> <span class="quiet">{change.tick}</span>
    </button>
  );
}

function describe(change: Change): string {
  const type = typeOf(tableNamed(change.component), change.field);
  if (change.field === null) return change.change;
  if (change.change === "changed") return `${textOf(change.old, type)} → ${textOf(change.new, type)}`;
  return `${change.change}: ${textOf(change.change === "added" ? change.new : change.old, type)}`;
}

export function Trace({ entity, lastChanges }: { entity: number; lastChanges: Change[] }) {
  const [filter, setFilter] = useState("");
  const live = useLive(
    `SELECT * FROM ecs_trace WHERE entity = ${entity}
     ${filter && `AND component || ifnull('.' || field, '') = ${literal(filter)}`} ORDER BY rowid DESC LIMIT ${MAX_SHOWN}`,
    ([result]) => records<Change>(result),
    PACE,
  );
  return (
    <section class="trace" aria-label="Trace">
      <header>
        <h3>Trace</h3>
        <select aria-label="Field to trace" value={filter} onChange={(event) => setFilter(event.currentTarget.value)}>
          <option value="">All fields</option>
          {[...new Set([...lastChanges.map(nameOf), filter])].filter(Boolean).map((name) => (
            <option value={name}>{name}</option>
          ))}
        </select>
        <label>
          <input
            type="checkbox"
            checked={watchesSelection.value}
            onChange={() => (watchesSelection.value = !watchesSelection.value)}
          />{" "}
          Watch
        </label>
      </header>
      <Pending live={live} />
      <ol>
        {live.value?.length === 0 && <li class="quiet">No change since it has been watched.</li>}
        {live.value?.map((change) => (
          <li class={change.tick > currentTick.value && status.value?.paused ? "future" : ""}>
            <span class="label" title={`${nameOf(change)} ${describe(change)}`}>
              <b>{nameOf(change)}</b> {describe(change)}
            </span>
            <Cause change={change} />
          </li>
        ))}
      </ol>
    </section>
  );
}
