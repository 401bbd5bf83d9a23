// The figures of docs/inspector.md and docs/webassembly.md. It prints them, and has no limit to fail.
import type * as Module from "../../ext/wasm/world.ts";
import { expect, test } from "./fixtures.ts";
import { build, Program, projectFile, shell } from "./programs.ts";

const ROUNDS = 21;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

test("the move system, against native code", async ({ page, module }) => {
  const [entities, ticks] = [100_000, 2000];
  const setup = `
    SELECT ecs_config('sync', 'manual');
    CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32, z FLOAT32);
    CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32, dz FLOAT32);
    CREATE VIRTUAL TABLE mover USING template(position, velocity(dx = 1, dy = 2, dz = 3));
    INSERT INTO mover(position_x) SELECT value FROM generate_series(1, ${entities});
    INSERT INTO ecs_systems(name, sql) VALUES ('move', '${projectFile("sql/bench/move.sql")}');
    SELECT ecs_tick(1.0 / 60, 300);`;
  const measure = `DELETE FROM ecs_profile; SELECT ecs_tick(1.0 / 60, ${ticks}); SELECT 1e9 * seconds / rows FROM ecs_profile;`;
  await page.goto(module);
  const world = await page.evaluateHandle(
    async ([url = "", sql = ""]) => {
      const opened = (await ((await import(url)) as typeof Module).load()).open();
      opened.run(sql);
      return opened;
    },
    [`${module}sqlite-ecs.js`, setup],
  );
  const [native, browser]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    native.push(Number(shell(setup + measure)));
    browser.push(await world.evaluate((opened, sql) => Number(opened.run(sql).at(-1)?.rows[0]?.[0]), measure));
  }
  const ratio = median(browser.map((time, i) => time / (native[i] ?? NaN)));
  console.log(
    `move: ${median(native).toFixed(2)} ns native, ${median(browser).toFixed(2)} ns in Chromium, ${ratio.toFixed(2)} times`,
  );
});

interface TraceEvent {
  name: string;
  tid: number;
  ts: number;
  dur?: number;
}

/** The time that each thread spent in scripts, in milliseconds. Nested calls count once. */
function scriptTimes(events: TraceEvent[]): number[] {
  const threads = new Map<number, { end: number; total: number }>();
  for (const { name, tid, ts, dur = 0 } of events.toSorted((a, b) => a.ts - b.ts)) {
    if (!["FunctionCall", "RunMicrotasks", "TimerFire", "FireAnimationFrame", "HandlePostMessage"].includes(name))
      continue;
    const { end = 0, total = 0 } = threads.get(tid) ?? {};
    threads.set(tid, { end: Math.max(end, ts + dur), total: total + Math.max(ts + dur - Math.max(ts, end), 0) / 1000 });
  }
  return [...threads.values()].map(({ total }) => total);
}

test("a frame of 100,000 balls", async ({ app, browser, playground }) => {
  const { page } = app;
  await page.addInitScript(() => {
    const { clearRect } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.clearRect = function (...box) {
      console.timeStamp("drawn");
      clearRect.apply(this, box);
    };
  });
  await page.goto(`${playground}#example=balls`);
  await expect.poll(() => app.readTick()).toBeGreaterThan(300);
  await browser.startTracing(page, { categories: ["devtools.timeline", "v8.execute"] });
  const first = await app.readTick();
  await page.waitForTimeout(10_000);
  const ticks = (await app.readTick()) - first;
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: TraceEvent[] };
  const frames = traceEvents.filter(({ name }) => name === "TimeStamp").length;
  const times = scriptTimes(traceEvents).map((total) => total / Math.min(frames, ticks));
  const sum = times.reduce((total, time) => total + time);
  console.log(
    `balls: ${sum.toFixed(2)} ms of script a frame (${times.map((time) => time.toFixed(2)).join(" + ")}); ${ticks} ticks, ${frames} frames`,
  );
});

/** The machine's speed drifts, so each short run is compared with the one just before it. */
const PAIRS = 61;
const games = { "sql/asteroids.sql": 35_000, "sql/playground/balls.sql": 500, "sql/workloads/fleet.sql": 25 };

async function percentLonger(game: Program): Promise<string> {
  const percents: number[] = [];
  const alone: number[] = [];
  game.type(Array(PAIRS).fill("measure").join("\n"));
  while (percents.length < PAIRS) {
    const [without = NaN, polling = NaN] = (await game.read(/^[\d.]+ [\d.]+$/)).split(" ").map(Number);
    alone.push(without);
    percents.push(100 * (polling / without - 1));
  }
  const quartile = (number: number) => percents.toSorted((a, b) => a - b)[(number * (PAIRS - 1)) / 4]?.toFixed(1);
  return `${quartile(2)}% (${quartile(1)} to ${quartile(3)}) longer than ${median(alone).toFixed(3)} s`;
}

for (const [rules, ticks] of Object.entries(games))
  test(`what the inspector costs ${rules}`, async ({ app }) => {
    const game = new Program(`${build}/inspected-game`, [rules, String(ticks)]);
    const report = async (state: string) =>
      console.log(`${rules}, ${ticks} frames, ${state}: ${await percentLonger(game)}`);
    game.type("start");
    const address = await game.address();
    await report("no page");
    await app.page.goto(address);
    await expect.poll(async () => (await app.ink()).count).toBeGreaterThan(0);
    await report("a page");
    await app.page.getByRole("treeitem").first().click();
    await report("an entity selected");
    await app.field("Every tick").click();
    await report("every tick recorded");
    await game.stop();
  });
