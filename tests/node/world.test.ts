// World apart from its arrays, on each driver.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";

import { World, getLoadablePath, load } from "sqlite-ecs";

import { drivers } from "./drivers.ts";

const game = `
  CREATE VIRTUAL TABLE position USING component(x REAL, label TEXT, gold INT);
  CREATE VIRTUAL TABLE rock USING template(position(x = 1));
  INSERT INTO ecs_systems(name, sql) VALUES ('move', 'UPDATE position SET x = x + :dt');`;

const folder = mkdtempSync(join(tmpdir(), "world-"));
after(() => rmSync(folder, { recursive: true }));

const xs = (world: World) => world.query("SELECT x FROM position").map((row) => row.x);

for (const [driver, connect] of Object.entries(drivers)) {
  const inFolder = (name: string) => join(folder, `${driver.replace(":", "-")}-${name}`);

  function open(path = ":memory:"): World {
    const world = new World(connect(path));
    world.define(game);
    return world;
  }

  describe(driver, () => {
    test("entities and systems", () => {
      const world = open();
      const label = `it's "é"`;
      const rock = world.spawn("rock", { position: { label, gold: 2n ** 62n + 1n }, ecs_name: "first" });
      world.system("double", "UPDATE position SET x = x * 2", { phase: "render", every: 2 });
      assert.deepEqual([world.tick(0.5, 2), world.run("move", 1)], [2, 1]);
      assert.equal(world.execute("UPDATE position SET gold = gold - ?1 + ?2 WHERE entity = ?3", 2n ** 62n, true, rock), 1);
      assert.deepEqual(world.get(rock), { position: { x: 5, label, gold: 2 }, rock: {} });
      assert.equal(world.value("SELECT ecs_entity(?)", "first"), rock);
      world.destroy(rock);
      assert.deepEqual([world.get(rock), world.value("SELECT x FROM position")], [undefined, undefined]);
      assert.deepEqual([world.define(game), world.config("threads", 2), world.config("threads")], [1, 2, 2]);
    });

    test("a failure names its cause and changes nothing", () => {
      const world = open();
      world.spawn("rock");
      const fewer = "CREATE VIRTUAL TABLE position USING component(x REAL)";
      assert.throws(() => world.execute("UPDATE position SET x = 7; UPDATE position SET x = ?", "far"), /position.x.*'far'/);
      assert.throws(() => world.spawn("rock", { position: { x: NaN } }), /x is NaN/);
      assert.throws(() => world.define(fewer), /label/);
      world.define(fewer, { dropUnknown: true });
      assert.deepEqual(world.query("SELECT * FROM position"), [{ entity: 1024, x: 1 }]);
    });

    test("transactions nest, and are not async", () => {
      const world = open();
      const ticks = world.transaction(() => {
        world.spawn("rock");
        assert.throws(() => world.transaction(() => world.tick(5) + world.run("missing")), /missing/);
        return world.tick(1);
      });
      assert.throws(() => world.transaction(async () => world.tick(1)), /async/);
      assert.deepEqual([ticks, xs(world)], [1, [2]]);
      assert.throws(() => world.db.exec("COMMIT"), /no transaction/);
    });

    test("a commit that fails is rolled back", () => {
      const world = open(inFolder("shared.db"));
      const reader = connect(inFolder("shared.db"));
      reader.exec("BEGIN; SELECT * FROM sqlite_schema");
      assert.throws(() => world.transaction(() => world.spawn("rock")), /locked/);
      assert.throws(() => world.spawn("rock"), /locked/);
      reader.close();
      assert.deepEqual(xs(world), []);
      assert.throws(() => world.db.exec("COMMIT"), /no transaction/);
    });

    test("history and files", () => {
      const world = open();
      world.spawn("rock");
      world.checkpoint("start");
      assert.equal(world.save(inFolder("start.db")), 1);
      world.tick(2);
      const copy = new World(connect(inFolder("host.db")));
      copy.load(inFolder("start.db"));
      copy.apply(world.diff("start"));
      copy.close();
      copy.db.close();
      const reopened = new World(connect(inFolder("host.db")));
      assert.deepEqual([reopened.hash(), xs(reopened)], [world.hash(), [3]]);
      world.rewind("start");
      world.forget("start");
      assert.deepEqual(xs(world), [1]);
      assert.throws(() => world.rewind("start"), /start/);
    });
  });
}

test("a world opens its own connection, which then loads no other extension", () => {
  const world = new World();
  assert.equal(world.config("sync"), "manual");
  assert.throws(() => world.db.loadExtension(getLoadablePath()), /not allowed/);
  world.close();
  world.close();
  assert.throws(() => world.spawn(), /not open|finalized/);
  writeFileSync(join(folder, "notes.txt"), "This is a text file, and so it is no database.");
  assert.throws(() => new World(join(folder, "notes.txt")), /not a database/);
  // @ts-expect-error: a path is no connection
  assert.throws(() => load(getLoadablePath()), TypeError);
});

test("both drivers work in one process, which one file of the extension would refuse", () => {
  const connections = Object.values(drivers).map((connect) => connect(":memory:"));
  const worlds = connections.map((db) => new World(db));
  assert.deepEqual(worlds.map((world) => world.spawn()), [1, 1]);
  assert.throws(() => connections.forEach((db) => db.loadExtension(getLoadablePath())), /another copy of SQLite/);
  connections.forEach((db) => db.close());
});
