// Where the world is in time, and moving it there.
import { batch, computed, signal } from "@preact/signals";
import { type Cell, resultsOf } from "../../wasm/reply.ts";
import { attempt, revision } from "./client.ts";
import { isPaused, poll } from "./polling.ts";
import { literal, records } from "./sql.ts";

export interface Status {
  tick: number;
  time: Cell;
  entities: number;
  paused: number;
  /** Why the game has paused itself. */
  reason: string | null;
  /** The range of the recent ticks. */
  oldest: number | null;
  newest: number | null;
}

export const status = signal<Status>();

/** Why the world can't be reached. */
export const outage = signal<string>();

export const currentTick = computed(() => status.value?.tick ?? 0);

export const isInThePast = computed(
  () => isPaused.value && (status.value?.newest ?? 0) > currentTick.value,
);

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
    "SELECT tick, time, entities, paused, reason, oldest, newest FROM ecs_world, ecs_playback",
    { seconds: 0.1, part: 0, isConstant: true },
    (reply) => takeStatus(records<Status>(resultsOf(reply)[0])[0]),
    (message) => (outage.value = message),
  );
}

export const setPaused = (pauses: boolean) =>
  attempt(pauses ? "Pausing" : "Resuming", `SELECT ecs_pause(${Number(pauses)})`);

/** Goes to the nearest recent tick that is not after `tick`. `orOldest` settles for a later one. */
export const travelBack = (tick: number, orOldest = false) =>
  attempt("Going back", `SELECT ecs_travel(max(${tick}, ${orOldest ? "ifnull(oldest, 0)" : 0})) FROM ecs_playback`);

/** Goes to the nearest recent tick that is not before `tick`. */
export const travelForward = (tick: number) =>
  attempt("Going forward", `SELECT ecs_travel(ifnull(min(tick), ${tick})) FROM (${RECENT_TICKS}) WHERE tick >= ${tick}`);

/** From the past, it follows the recent ticks. Only from the present does the game run. */
export const step = () =>
  isInThePast.peek() ? travelForward(currentTick.peek() + 1) : attempt("Stepping", "SELECT ecs_step()");
