// Typed arrays in and out, on each driver.
import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { type Column, World, packed } from "sqlite-ecs";

import { drivers } from "./drivers.ts";

const tables = `
  CREATE VIRTUAL TABLE unit USING component(
    team UINT8, x FLOAT32, label TEXT, awake BOOL, gold INT DEFAULT 5, target ENTITY, rank INT16);
  CREATE VIRTUAL TABLE soldier USING template(unit);
  CREATE VIRTUAL TABLE tile USING grid(x(3), y(2), height INT16);
  CREATE VIRTUAL TABLE "odd ""name" USING relation("select" INT PRIMARY KEY, column1 REAL);
  CREATE VIRTUAL TABLE log USING relation(line TEXT);`;

for (const [driver, connect] of Object.entries(drivers)) {
  function open(): World {
    const world = new World(connect(":memory:"));
    world.define(tables);
    world.insert("soldier", { unit_x: [0.5, 1.5, null], UNIT_TEAM: 2 });
    return world;
  }

  describe(driver, () => {
    test("a table goes out and comes back", () => {
      const world = open();
      const units = world.read("unit");
      assert.deepEqual(units, {
        entity: Float64Array.of(1024, 1025, 1026),
        team: Uint8Array.of(2, 2, 2),
        x: Float32Array.of(0.5, 1.5, 0),
        awake: new Uint8Array(3),
        gold: BigInt64Array.of(5n, 5n, 5n),
        target: Float64Array.of(NaN, NaN, NaN),
        rank: new Int16Array(3),
      });
      units.gold[1] = -2n;
      units.gold[2] = 2n ** 62n + 1n;
      units.target[0] = 1026;
      units.rank[2] = -300;
      units.awake[1] = 1;
      assert.equal(world.write("unit", units), 3);
      assert.deepEqual(world.read("unit"), units);
      assert.equal(world.value("SELECT group_concat(gold || ':' || ifnull(target, '-'), ' ') FROM unit"),
        "5:1026 -2:- 4611686018427387905:-");
    });

    test("the caller chooses columns and their arrays, and may write a part", () => {
      const world = open();
      const { entity, GOLD } = world.read("Unit", { GOLD: Float64Array });
      const gold: Float64Array = GOLD.fill(9);
      assert.equal(world.write("unit", { gold: gold.subarray(1), entity: entity.subarray(1) }), 2);
      assert.equal(world.write("unit", { entity: [], gold: [] }), 0);
      assert.equal(world.write("unit", { entity: [99, 1024], awake: [false, true] }), 1);
      assert.deepEqual(world.read("unit", ["gold", "awake"]),
        { entity, gold: BigInt64Array.of(5n, 9n, 9n), awake: Uint8Array.of(1, 0, 0) });
    });

    test("grids, relations and templates", () => {
      const world = open();
      const tiles = world.read("tile", { height: Int16Array });
      tiles.height.forEach((_, i) => (tiles.height[i] = 10 * Number(tiles.y[i]) + Number(tiles.x[i])));
      world.write("tile", tiles);
      assert.deepEqual(world.select("SELECT height FROM tile", Int8Array), Int8Array.of(0, 1, 2, 10, 11, 12));
      world.insert('odd "name', { column1: [0.5, 0.25] });
      world.write('odd "name', { select: [2], column1: 4 });
      assert.deepEqual(world.read('odd "name').column1, Float64Array.of(0.5, 4));
      world.write("soldier", { entity: [1024], ecs_enabled: false });
      assert.deepEqual(world.read("soldier", ["ecs_enabled"]).ecs_enabled, Uint8Array.of(0, 1, 1));
    });

    test("select and packed", () => {
      const world = open();
      const flat: Float32Array = world.select("SELECT x, x / ?1 FROM unit WHERE x > 0", Float32Array, 0);
      assert.deepEqual(flat, Float32Array.of(0.5, NaN, 1.5, NaN));
      const shape = { team: Int8Array, id: BigUint64Array, rank: Int16Array };
      const found = world.select("SELECT team, entity, -entity FROM unit WHERE x < ?", shape, 1);
      assert.deepEqual(found,
        { team: Int8Array.of(2, 2), id: BigUint64Array.of(1024n, 1026n), rank: Int16Array.of(-1024, -1026) });
      assert.equal(world.select("SELECT team, entity, rank FROM unit WHERE 0", shape).id.length, 0);
      world.execute("DELETE FROM unit WHERE entity IN (SELECT column2 FROM ecs_unpack(?1, ?2))", ...packed(found));
      assert.deepEqual(world.read("unit", []), { entity: Float64Array.of(1025) });
    });

    test("arrays of many pages", () => {
      const world = open();
      const count = 5000;
      const x = Float32Array.from({ length: count }, (_, i) => i / 4);
      const gold = BigInt64Array.from(x, (_, i) => BigInt(-i) << 40n);
      world.insert("soldier", { unit_x: x, unit_gold: gold });
      const shape = { entity: Float64Array, x: Float32Array, gold: BigInt64Array };
      const found = world.select("SELECT entity, x, gold FROM unit WHERE entity > 1026", shape);
      assert.deepEqual([found.x, found.gold], [x, gold]);
      assert.equal(world.write("unit", { entity: found.entity, x: x.toReversed() }), count);
      assert.deepEqual(world.read("unit").x.subarray(3), x.toReversed());
    });

    test("mistakes are named, and change nothing", () => {
      const world = open();
      const before = world.hash();
      const entity = [1024, 1025];
      const mistakes: [RegExp, Record<string, Column>][] = [
        [/unit.team.*300/, { entity, team: [1, 300] }],
        [/unit.x.*NULL/, { entity, x: [1, NaN] }],
        [/no column "z"; it has entity, team/, { entity, z: 1 }],
        [/must have entity/, { x: [1, 2] }],
        [/one other column/, { entity }],
        [/given twice/, { entity, x: 1, X: 2 }],
        [/entity 2, x 1/, { entity, x: [1] }],
        // @ts-expect-error: text is no column
        [/label must hold numbers/, { entity, label: ["a", "b"] }],
      ];
      for (const [words, columns] of mistakes) assert.throws(() => world.write("unit", columns), words);
      assert.throws(() => world.write("log", { line: [1] }), /log has no key/);
      assert.throws(() => world.read("unit", ["label"]), /unit.label is TEXT/);
      assert.throws(() => world.read("log"), /no column of numbers/);
      assert.throws(() => world.read("missing"), /missing/);
      assert.throws(() => world.select("SELECT x FROM unit", Int32Array), /0.5 in INT32/);
      assert.throws(() => world.select("SELECT x, rank FROM unit", { x: Float32Array }), /1.*columns is 2/);
      // @ts-expect-error: Array is not typed
      assert.throws(() => world.select("SELECT x FROM unit", Array), /Array is not a kind of typed array/);
      assert.equal(world.hash(), before);
    });
  });
}
