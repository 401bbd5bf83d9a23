// Reads two floats and the id of each entity, and writes them back: as arrays, and row by row. Both
// ways work on one connection with the default settings, so each write is stored in its database.
import assert from "node:assert/strict";

import { World } from "sqlite-ecs";

import { drivers } from "./drivers.ts";

const entities = 100_000;
const target = 60;
const rounds = 9;

interface Row {
  entity: number;
  x: number;
  y: number;
}

function milliseconds(work: () => unknown, repeats: number): number {
  const start = performance.now();
  for (let i = 0; i < repeats; i++) work();
  return (performance.now() - start) / repeats;
}

const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1];

function compare(name: string, asArrays: () => unknown, byRows: () => unknown): void {
  const times = Array.from({ length: rounds }, () => [milliseconds(asArrays, 30), milliseconds(byRows, 1)]);
  const [ours, theirs] = [0, 1].map((side) => median(times.map((round) => round[side])));
  console.log(
    `${name}: ${ours.toFixed(2)} ms as arrays, ${theirs.toFixed(0)} ms row by row: ${(theirs / ours).toFixed(0)} ` +
      `times as fast (${theirs >= target * ours ? "meets" : "MISSES"} the target of ${target})`,
  );
}

for (const [driver, connect] of Object.entries(drivers)) {
  const world = new World(connect(":memory:"));
  world.define(`CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
                CREATE VIRTUAL TABLE dot USING template(position)`);
  const random = () => Float32Array.from({ length: entities }, Math.random);
  world.insert("dot", { position_x: random(), position_y: random() });

  const select = world.db.prepare("SELECT entity, x, y FROM position");
  const update = world.db.prepare("UPDATE position SET x = ?, y = ? WHERE entity = ?") as unknown as {
    run(...values: number[]): unknown;
  };
  console.log(`${driver}, on SQLite ${world.value("SELECT sqlite_version()")}:`);
  compare("read", () => world.read("position"), () => select.all());

  const arrays = world.read("position");
  const rows = select.all() as Row[];
  assert(rows.every((row, i) => row.entity === arrays.entity[i] && row.x === arrays.x[i] && row.y === arrays.y[i]));
  compare("write", () => world.write("position", arrays), () =>
    world.transaction(() => rows.forEach((row) => update.run(row.x, row.y, row.entity))));
}
