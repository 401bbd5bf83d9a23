// The WebAssembly module by itself, in Chromium.
import type * as Module from "../../ext/wasm/world.ts";
import { expect, test } from "./fixtures.ts";
import { projectFile, shell } from "./programs.ts";

declare global {
  var ecs: Module.Ecs;
}

test.beforeEach(async ({ page, module }) => {
  await page.goto(module);
  await page.evaluate(
    async (url) => (globalThis.ecs = await ((await import(url)) as typeof Module).load()),
    `${module}sqlite-ecs.js`,
  );
});

/** These call nothing like sin or pow, whose last digits come from the C library. */
const games = {
  rpg: ["0.07, 600", "sql/rpg.sql", "sql/playground/arena.sql"],
  forest: ["1, 20", "sql/workloads/forest.sql"],
  upkeep: ["0.1, 5", "sql/workloads/upkeep.sql"],
  swarm: ["1.0 / 60, 30", "tests/platforms/swarm.sql"],
  life: ["1, 100", "sql/playground/life.sql"],
  balls: ["1.0 / 60, 300", "sql/playground/balls.sql"],
};

for (const [name, [ticks, ...files]] of Object.entries(games))
  test(`${name} gives the native hash`, async ({ page }) => {
    const sql = `${files.map(projectFile).join("\n")}\nSELECT ecs_tick(${ticks}); SELECT ecs_check() || ecs_hash();`;
    const native = shell(`SELECT ecs_config('sync', 'manual'); ${sql}`);
    expect(native).toMatch(/^ok[0-9a-f]{16}$/);
    expect(await page.evaluate((text) => ecs.open().run(text).at(-1)?.rows[0]?.[0], sql)).toBe(native);
  });

test("values, arrays and snapshots go in and out", async ({ page }) => {
  const seen = await page.evaluate(() => {
    const world = ecs.open();
    const failure = (work: () => unknown) => {
      try {
        return work();
      } catch (error) {
        return String(error);
      }
    };
    world.run("CREATE VIRTUAL TABLE spot USING component(x FLOAT32); CREATE TABLE own(n)");
    world.run("INSERT INTO spot SELECT ecs_spawn(), column1 FROM ecs_unpack(?, 'FLOAT32')", Float32Array.of(1.5, 2.5));
    const copy = ecs.open();
    copy.load(world.save());
    const values = [
      null,
      true,
      7,
      0.1,
      2n ** 60n,
      "it's\0é",
      new Uint8Array(5000).fill(255),
      new Uint8Array(),
      Infinity,
    ];
    const row = world.run(`SELECT ${values.map(() => "?").join()}`, ...values)[0]?.rows[0] ?? [];
    const described = {
      kernels: ecs.kernels,
      row: row.map((value) => (value instanceof Uint8Array ? `${value.length} bytes, ${value.at(-1)}` : value)),
      packed: [...new Float32Array(copy.pack("SELECT x * ?1 FROM spot", "FLOAT32", 2))],
      rows: world.run("SELECT * FROM generate_series(1, 1500)")[0]?.rows.length,
      failures: [
        failure(() => world.run("SELECT y FROM spot")),
        failure(() => world.run("SELECT ?2", 1)),
        failure(() => world.load(new Uint8Array(9))),
      ],
    };
    world.close();
    return { ...described, closed: failure(() => world.run("SELECT 1")) };
  });
  expect(seen).toEqual({
    kernels: "WebAssembly SIMD",
    row: [null, 1, 7, 0.1, 2n ** 60n, "it's\0é", "5000 bytes, 255", "0 bytes, undefined", Infinity],
    packed: [3, 5],
    rows: 1500,
    failures: ["SqlError: no such column: y", "SqlError: ?2 has no value", "SqlError: file is not a database"],
    closed: "Error: the world is closed",
  });
});

test("the example of the manual runs", async ({ page, module }) => {
  const [, code = ""] = /```js\n(.*?)```/s.exec(projectFile("docs/webassembly.md")) ?? [];
  const printed: string[] = [];
  page.on("console", (message) => printed.push(message.text()));
  await page.addScriptTag({ type: "module", content: code.replace("./sqlite-ecs.js", `${module}sqlite-ecs.js`) });
  const expected = [...code.matchAll(/\/\/ -> (.*)/g)].map(([, line]) => line);
  expect(expected).not.toEqual([]);
  await expect.poll(() => printed).toEqual(expected);
});
