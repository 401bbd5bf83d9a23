// What only the playground has: its games, its links, and stopping a request.
import { readFileSync } from "node:fs";
import { type App, ENDLESS, expect, test } from "./fixtures.ts";
import { projectFile, shell } from "./programs.ts";

const expectTickPast = (app: App, tick: number) => expect.poll(() => app.readTick()).toBeGreaterThan(tick);

test("Asteroids is played by its keys, and its rules change as it runs", async ({ app, playground }) => {
  const { page } = app;
  await page.goto(playground);
  await expectTickPast(app, 5);
  await page.keyboard.down("Space");
  await page.keyboard.down("ArrowLeft");
  await expect(app.field("input.turn")).toHaveValue("-1");
  await expect(page.getByRole("list", { name: "Legend" })).toContainText("bullet");
  await page.keyboard.up("ArrowLeft");
  await expect(app.field("input.turn")).toHaveValue("0");

  const rules = projectFile("sql/asteroids.sql");
  await app.replaceText("Rules", rules.replace("SET angle", "SET angel"));
  await expect(app.field("input.fire")).not.toBeChecked();
  await app.button("Apply").click();
  await expect(page.getByRole("alert")).toContainText(/line \d+.*system move.*angel/);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("angel");
  await app.replaceText("Rules", rules.replace("lives = lives -", "lives = 77 + 0 *"));
  await app.button("Apply").click();
  await expect(page.getByText("1 definition changed")).toBeVisible();
  await expect(app.field("game.lives")).toHaveValue("77");

  await app.button("Copy link").click();
  await expect(page).toHaveURL(/#example=asteroids&sql=/);
  await page.reload();
  await expect(app.field("game.lives")).toHaveValue("77");
});

test("each example runs natively, and is drawn", async ({ app, playground }) => {
  await app.page.goto(playground);
  for (const [label, table] of [
    ["Flocking", "bird"],
    ["Life", "cell"],
    ["RPG", "hero"],
    ["100,000 balls", "ball"],
  ] as const) {
    await app.field("Example").selectOption({ label });
    await app.showTab("Tables");
    await app.field("Table").selectOption(table);
    await expectTickPast(app, 20);
    await expect.poll(async () => (await app.ink()).count).toBeGreaterThan(300);
    expect(
      await app.query("SELECT group_concat(DISTINCT engine), sum(fallbacks), ecs_check() FROM ecs_profile"),
    ).toEqual(["native", "0", "ok"]);
    await expect(app.page.getByRole("alert")).toHaveCount(0);
  }
  await app.canvas.press("Enter");
  await expect(app.page.getByRole("heading", { name: /^Entity \d+ ball$/ })).toBeVisible();
  await app.page.goBack();
  await expect(app.field("Example")).toHaveValue("rpg");
});

test("a runaway query leaves the page alive, and is stopped with nothing lost", async ({ app, openWorld }) => {
  await openWorld("CREATE VIRTUAL TABLE game USING singleton(score INT DEFAULT 5)");
  await app.submit(`UPDATE game SET score = 6; ${ENDLESS}`);
  await expect(app.page.getByText("Running the SQL…")).toBeVisible();
  await app.field("Theme").selectOption("Dark");
  await app.button("Stop").click();
  await expect(app.results.getByRole("alert")).toHaveText("it was stopped, and nothing has changed");
  expect(await app.query("SELECT score, count(*) FROM game, generate_series(1, 3000000)")).toEqual(["5", "3000000"]);

  await app.query(`INSERT INTO ecs_systems(name, sql) VALUES ('spin', '${ENDLESS}')`);
  await app.button("Resume").click();
  await expect(app.button("Stop")).toBeVisible();
  await app.page.keyboard.press("Escape");
  await expect(app.page.getByRole("alert")).toContainText(/The world has paused: .*spin/);
});

test("a link's SQL is untrusted, and can be stopped", async ({ app, playground }) => {
  const follow = (sql: string) => app.page.goto(`${playground}#${new URLSearchParams({ sql })}`);
  const alert = app.page.getByRole("alert").first();
  await follow("SELECT 1;\r\nSELECT ecs_config('trust', 1)");
  await expect(alert).toContainText("The world did not start: ecs_config: a page may set only");
  await follow("ATTACH 'other.db' AS other");
  await expect(alert).toContainText("no files");
  await follow(ENDLESS);
  await app.button("Stop").click();
  await expect(alert).toContainText("it was stopped");
  await app.page.goto(`${playground}#example=pong`);
  await expect(alert).toContainText("There is no example called pong.");
});

test("a dropped host database opens, and its SQL stays in the sandbox", async ({ app, playground }, info) => {
  const file = info.outputPath("host.db");
  shell(
    `PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE game USING singleton(score INT DEFAULT 41);
     INSERT INTO ecs_systems(name, sql) VALUES ('escape', 'SELECT ecs_config(''trust'', 1)');`,
    file,
  );
  await app.page.goto(playground);
  await expectTickPast(app, 1);
  const dataTransfer = await app.page.evaluateHandle(
    (bytes) => {
      const dropped = new DataTransfer();
      dropped.items.add(new File([new Uint8Array(bytes)], "host.db"));
      return dropped;
    },
    [...readFileSync(file)],
  );
  await app.page.getByRole("textbox", { name: "Rules" }).dispatchEvent("drop", { dataTransfer });
  await expect(app.field("game.score")).toHaveValue("41");
  await expect(app.field("Example").locator("option:checked")).toHaveText("host.db");
  await app.button("Step").click();
  await expect(app.page.getByRole("alert")).toContainText("system escape: no such function: ecs_config");
  expect(await app.query("SELECT ecs_config('trust'), count(*) FROM ecs_components")).toEqual(["0", "1"]);
});

test("a module that does not load is reported", async ({ app, playground }) => {
  await app.page.context().route("**/sqlite-ecs.wasm", (route) => route.fulfill({ status: 404 }));
  await app.page.goto(playground);
  await expect(app.page.getByRole("alert").first()).toContainText(
    "The playground can't run (sqlite-ecs.wasm cannot be fetched",
  );
});
