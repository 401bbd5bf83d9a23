// The entity or the cell that the user has chosen. An entity is watched while it is chosen.
import { computed, effect, signal } from "@preact/signals";
import { attempt, run } from "./client.ts";

export type Selection = { entity: number } | { grid: string; coordinates: number[] };

export const selection = signal<Selection>();

export const selectedEntity = computed(() =>
  selection.value && "entity" in selection.value ? selection.value.entity : undefined,
);

export const watchesSelection = signal(true);

export function selectEntity(entity: number): void {
  selection.value = { entity };
}

/** The entity that the page, and not the game, has started to watch. */
let watched: number | undefined;

export function sqlToStopWatching(): string {
  const sql = watched === undefined ? "" : `SELECT ecs_watch(${watched}, 0);`;
  watched = undefined;
  return sql;
}

/** No entity has the id 0, so the first call only counts those that are watched. */
async function watch(entity: number | undefined): Promise<void> {
  const start = `SELECT ecs_watch(0, 0) < ecs_watch(${entity}) WHERE ecs_alive(${entity})`;
  const results = await run(sqlToStopWatching() + (entity === undefined ? "" : start));
  if (entity !== undefined && results.at(-1)?.rows[0]?.[0] === 1) watched = entity;
}

export function followSelection(): void {
  let queue = Promise.resolve();
  let isFirst = true;
  effect(() => {
    const entity = watchesSelection.value ? selectedEntity.value : undefined;
    if (!isFirst) queue = queue.then(() => attempt("Watching", () => watch(entity)));
    isFirst = false;
  });
}
