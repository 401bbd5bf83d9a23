// Where the world is in time, and moving it there.
import { batch, computed, signal } from "@preact/signals";
import { type Cell, resultsOf } from "../../wasm/reply.ts";
import { attempt, notice, revision, run } from "./client.ts";
import { isPaused, poll } from "./polling.ts";
import { literal, numberOf, records } from "./sql.ts";

export interface Status {
  tick: number;
  time: Cell;
  entities: number;
  paused: number;
  /** Why the game has paused itself. */
  reason: string | null;
  /** The range and the number of the recent ticks. */
  oldest: number | null;
  newest: number | null;
  kept: number;
  records_all: number;
}

export const status = signal<Status>();

/** Why the world can't be reached. */
export const outage = signal<string>();

export const currentTick = computed(() => status.value?.tick ?? 0);

export const isInThePast = computed(() => isPaused.value && (status.value?.newest ?? 0) > currentTick.value);

const RECENT_PREFIX = "ecs_recent ";

export const checkpointOf = (tick: number) => literal(`${RECENT_PREFIX}${tick}`);

export const RECENT_TICKS = `SELECT tick FROM ecs_checkpoints WHERE name GLOB '${RECENT_PREFIX}*'`;

function takeStatus(now: Status | undefined): void {
  const before = status.peek();
  batch(() => {
    outage.value = undefined;
    if (JSON.stringify(now) !== JSON.stringify(before)) status.value = now;
    isPaused.value = Boolean(now?.paused);
    if (now?.paused !== before?.paused || (now?.paused && now.tick !== before?.tick)) revision.value++;
  });
}

export function followStatus(): void {
  poll(
    "rows",
    "SELECT tick, time, entities, paused, reason, oldest, newest, kept, records_all FROM ecs_world, ecs_playback",
    { seconds: 0.1, part: 0, isConstant: true },
    (reply) => takeStatus(records<Status>(resultsOf(reply)[0])[0]),
    (message) => (outage.value = message),
  );
}

export const setPaused = (pauses: boolean) =>
  attempt(pauses ? "Pausing" : "Resuming", `SELECT ecs_pause(${Number(pauses)})`);

export const setRecordsAll = (all: boolean) => attempt("Recording", `SELECT ecs_record_all(${Number(all)})`);

/** Goes to the nearest recent tick that is not after `tick`, or else to the oldest. */
export const travelBack = (tick: number) =>
  attempt("Going back", `SELECT ecs_travel(max(${tick}, ifnull(oldest, 0))) FROM ecs_playback`);

/** Like travelBack, but says so if it can't reach that very tick. */
export const travelExactly = (tick: number) =>
  attempt("Going back", async () => {
    const reached = numberOf((await run(`SELECT ecs_travel(${tick})`))[0]?.rows[0]?.[0]);
    if (reached !== tick)
      notice.value = `This is tick ${reached}, since tick ${tick} was left out to spare the game. “Every tick” records them all.`;
  });

/** Goes to the nearest recent tick that is not before `tick`. */
export const travelForward = (tick: number) =>
  attempt(
    "Going forward",
    `SELECT ecs_travel(ifnull(min(tick), ${tick})) FROM (${RECENT_TICKS}) WHERE tick >= ${tick}`,
  );

/** From the past, it follows the recent ticks. Only from the present does the game run. */
export const step = () =>
  isInThePast.peek() ? travelForward(currentTick.peek() + 1) : attempt("Stepping", "SELECT ecs_step()");
