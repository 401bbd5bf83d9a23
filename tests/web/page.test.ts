// The page, which must work alike in the playground and in the inspector.
import { writeFileSync } from "node:fs";
import { expect, test } from "./fixtures.ts";
import { shell } from "./programs.ts";

const DUNGEON = `
  CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
  CREATE VIRTUAL TABLE health USING component(hp INT16 DEFAULT 100, title TEXT);
  CREATE VIRTUAL TABLE burning USING component;
  CREATE VIRTUAL TABLE game USING singleton(score INT);
  CREATE VIRTUAL TABLE goblin USING template(position, health(hp = 30));
  INSERT INTO ecs_entities(name) VALUES ('Hero');
  INSERT INTO ecs_entities(name, parent) VALUES ('Sword', 1);
  INSERT INTO position VALUES (1, 0.1, 0);
  INSERT INTO health(entity) VALUES (1);
  INSERT INTO goblin(position_x, position_y) VALUES (-10, -10), (10, 10);
  INSERT INTO ecs_systems(name, every, sql) VALUES
    ('poison', 3, 'UPDATE health SET hp = hp - 4'),
    ('count', 1, 'UPDATE game SET score = score + 1')`;

for (const host of ["playground", "inspector"] as const)
  test.describe(host, () => {
    test.use({ host });

    test("two clicks find the system that changed a field, and the world just before", async ({ app, openWorld }) => {
      await openWorld(DUNGEON);
      await app.entity("Hero").click();
      await app.step(8);
      await expect(app.field("health.hp")).toHaveValue("92");
      await expect(app.page.getByRole("region", { name: "Trace" }).getByRole("listitem")).toHaveText([
        "health.hp 96 → 92poison 6",
        "health.hp 100 → 96poison 3",
      ]);
      await app.page
        .getByRole("region", { name: "health" })
        .getByRole("button", { name: "changed by poison at tick 6" })
        .click();
      await expect(app.tick).toHaveText("5");
      await expect(app.field("health.hp")).toHaveValue("96");
      await expect(app.field("game.score")).toHaveValue("5");

      await app.step(1);
      await app.showTab("Differences");
      const differences = app.page.getByRole("table", { name: "Differences" });
      await expect(differences.getByRole("row")).toHaveCount(5);
      await expect(differences.getByRole("row").nth(1).getByRole("cell")).toHaveText([
        "health",
        "1",
        "",
        "changed",
        "hp",
        "96",
        "92",
      ]);
      await app.field("Tick to compare with").press("Home");
      await app.button("game 1").click();
      await expect(differences.getByRole("cell")).toHaveText(["game", "NULL", "", "changed", "score", "0", "6"]);

      await app.field("Recent ticks").press("End");
      await expect(app.tick).toHaveText("8");
      await app.field("Recent ticks").press("ArrowLeft");
      await expect(app.field("game.score")).toHaveValue("7");
      await app.button("Resume").click();
      await expect.poll(() => app.readTick()).toBeGreaterThan(20);
    });

    test("the view pans, zooms and selects, and draws any fields or a grid", async ({ app, openWorld }) => {
      await openWorld(DUNGEON);
      await expect.poll(async () => (await app.ink()).count).toBeGreaterThan(20);
      const before = await app.ink();
      const box = (await app.canvas.boundingBox()) ?? { x: 0, y: 0 };
      await app.page.mouse.move(box.x + 50, box.y + 50);
      await app.page.mouse.down();
      await app.page.mouse.move(box.x + 150, box.y + 50, { steps: 3 });
      await app.page.mouse.up();
      expect((await app.ink()).x).toBeCloseTo(before.x + 100, -1);
      await app.canvas.click({ position: { x: before.x + 100, y: before.y } });
      await expect(app.field("ecs_entities.name")).toHaveValue("Hero");
      await app.canvas.press("Escape");
      await app.page.mouse.wheel(0, -1000);
      await expect.poll(async () => (await app.ink()).count).toBeLessThan(before.count / 2);

      await app.field("Field for x").selectOption({ label: "health.hp" });
      await expect.poll(async () => (await app.ink()).x).toBeLessThan(before.x - 50);

      await app.query("CREATE VIRTUAL TABLE map USING grid(x(3), y(3), wall BOOL); INSERT INTO map VALUES (0, 0, 1)");
      await app.field("Field for x").selectOption({ label: "none" });
      await expect(app.page.getByRole("list", { name: "Legend" })).toHaveText("wall: 0 to 1");
      await app.canvas.click();
      await expect(app.page.getByRole("heading", { name: "Cell 1, 1" })).toBeVisible();
      await app.field("map.wall").click();
      await expect(app.field("map.wall")).toBeChecked();
      expect(await app.query("SELECT x, y FROM map WHERE wall")).toEqual(["0", "0", "1", "1"]);
    });

    test("the tree searches, and an entity is edited by the keyboard", async ({ app, openWorld }) => {
      await openWorld(DUNGEON);
      const { keyboard } = app.page;
      const lines = app.page.getByRole("treeitem");
      await expect(lines).toHaveText(["Hero 1", "goblin 1024", "goblin 1025"]);
      await app.field("Search entities").focus();
      await keyboard.press("Tab");
      await keyboard.press("ArrowRight");
      await expect(lines).toHaveText(["Hero 1", "Sword 2", "goblin 1024", "goblin 1025"]);
      await keyboard.press("Enter");
      await expect(app.field("position.x")).toHaveValue("0.1");

      await app.field("health.hp").fill("1e9");
      await keyboard.press("Enter");
      await expect(app.page.getByRole("alert")).toContainText("health.hp of entity 1");
      await app.field("health.hp").fill(" 42 ");
      await keyboard.press("Enter");
      await expect(app.page.getByRole("alert")).toHaveCount(0);
      await app.field("health.title").fill("it's'; DELETE FROM health; --");
      await keyboard.press("Tab");
      await app.button("Add").press("Enter");
      await app.button("Remove position").press("Enter");
      await expect(app.field("position.x")).toHaveCount(0);
      expect(await app.query("SELECT ecs_json(1)")).toEqual([
        `{"burning":{},"health":{"hp":42,"title":"it's'; DELETE FROM health; --"}}`,
      ]);

      for (const [search, found] of [
        ["SWO", ["Sword 2"]],
        ["gob", ["goblin 1024", "goblin 1025"]],
        ["1025", ["goblin 1025"]],
        ["%", []],
      ] as const) {
        await app.field("Search entities").fill(search);
        await expect(lines).toHaveText([...found]);
      }
      await app.button("Destroy").press("Enter");
      await expect(app.page.getByText("It is not alive at this tick.")).toBeVisible();
    });

    test("the console completes, remembers, and marks an error in place", async ({ app, openWorld }) => {
      await openWorld(DUNGEON);
      const { keyboard } = app.page;
      const editor = app.page.getByRole("textbox", { name: "SQL", exact: true });
      await app.submit("SELECT 'é😀';\nSELECT hp, mana FROM health");
      await expect(app.results.getByRole("alert")).toHaveText("no such column: mana");
      await expect(app.page.locator(".cm-lintRange-error")).toHaveText("mana");

      await app.replaceText("SQL", "SELECT count(*) FROM ");
      await keyboard.type("gob");
      await app.page.getByRole("option", { name: "goblin" }).click();
      await keyboard.type(" WHERE health_h");
      await app.page.getByRole("option", { name: "health_hp" }).click();
      await keyboard.type(" AND ecs_ali");
      await app.page.getByRole("option", { name: "ecs_alive" }).click();
      await keyboard.insertText("(entity)");
      await keyboard.press("ControlOrMeta+Enter");
      await expect(app.results.getByRole("cell")).toHaveText(["2"]);

      await app.page.reload();
      await expect(app.button("Resume")).toBeVisible();
      await app.showTab("Console");
      await editor.press("Alt+ArrowUp");
      await expect(editor).toHaveText("SELECT count(*) FROM goblin WHERE health_hp AND ecs_alive(entity)");
      await editor.press("Alt+ArrowUp");
      await expect(editor).toContainText("mana");
      await app.submit("SELECT ecs_config('trust', 1)");
      await expect(app.results.getByRole("alert")).toContainText("a page may set only");
    });

    test("a system is shown, edited, run and disabled while the world goes on", async ({ app, openWorld }) => {
      await openWorld(DUNGEON);
      await app.showTab("Systems");
      const statements = app.page.getByRole("region", { name: "Statements" });
      await expect(statements).toContainText("native");
      await expect(statements).toContainText("updates health");
      await app.field("poison is enabled").click();
      await app.button("Resume").click();

      await app.button("count").click();
      await expect(statements).toContainText(/\d (µs|ms) at most/);
      await app.replaceText("SQL of count", "UPDATE game SET scor = -1");
      await app.button("Save").click();
      await expect(app.page.getByRole("alert")).toHaveText("system count: no such column: scor");
      await expect(app.page.locator(".cm-lintRange-error")).toHaveText("scor");
      await app.replaceText("SQL of count", "UPDATE game SET score = -1");
      await app.page.keyboard.press("ControlOrMeta+Enter");
      await expect(app.field("game.score")).toHaveValue("-1");

      await app.button("poison").click();
      await app.button("Run once").click();
      await expect(app.page.getByText("3 rows changed")).toBeVisible();
      expect(await app.query("SELECT hp FROM health WHERE entity = 1")).toEqual(["96"]);

      await app.submit("UPDATE ecs_systems SET sql = 'SELECT ecs_fail(''out of cheese'')' WHERE name = 'count'");
      await expect(app.page.getByRole("alert")).toContainText(/The world has paused: .*system count.*out of cheese/);
    });

    test("a table of a million rows scrolls to its end, and a vast grid too", async ({ app, openWorld }) => {
      await openWorld(
        `CREATE VIRTUAL TABLE tag USING component(n INT32);
         CREATE VIRTUAL TABLE item USING template(tag);
         CREATE VIRTUAL TABLE log USING relation(n INT32);
         CREATE VIRTUAL TABLE map USING grid(x(60000), y(60000), note TEXT);
         INSERT INTO map VALUES (59999, 59999, 'corner');
         SELECT ecs_exec('INSERT INTO item(tag_n) SELECT value FROM generate_series(1, 1000000); INSERT INTO log SELECT n FROM tag')`,
        true,
      );
      await app.showTab("Tables");
      const rows = app.page.getByRole("region", { name: "Rows" });
      const lastCells = rows.getByRole("row").last().getByRole("cell");
      await expect(app.page.getByText(/^\s*Rows 1 to \d+ of 1,000,000$/)).toBeVisible();
      await rows.evaluate((element) => (element.scrollTop = element.scrollHeight));
      await expect(lastCells).toHaveText(["1001023", "1000000"]);
      await rows.press("ArrowUp");
      await expect(lastCells).toHaveText(["1001022", "999999"]);
      await lastCells.getByRole("button").click();
      await expect(app.field("tag.n")).toHaveValue("999999");
      for (const [table, cells] of [
        ["log", ["1000000"]],
        ["map", ["59999", "59999", "corner"]],
      ] as const) {
        await app.field("Table").selectOption(table);
        await expect(app.page.getByText(/^\s*Rows 1 to/)).toBeVisible();
        await rows.press("End");
        await expect(lastCells).toHaveText([...cells]);
      }
    });

    test("a snapshot goes out and comes back, and a bad file changes nothing", async ({ app, openWorld }, info) => {
      await openWorld(DUNGEON);
      await app.step(3);
      const [hash] = await app.query("SELECT ecs_hash()");
      const downloading = app.page.waitForEvent("download");
      await app.button("Download").click();
      const saved = await (await downloading).path();
      expect(shell(`SELECT ecs_load('${saved}'); SELECT ecs_hash();`)).toBe(hash);

      await app.step(1);
      const upload = async (path: string) => {
        const choosing = app.page.waitForEvent("filechooser");
        await app.button("Upload").click();
        await (await choosing).setFiles(path);
      };
      writeFileSync(info.outputPath("notes.txt"), "These are no snapshot. ".repeat(100));
      await upload(info.outputPath("notes.txt"));
      await expect(app.page.getByRole("alert")).toContainText("Opening notes.txt failed: file is not a database");
      await expect(app.tick).toHaveText("4");
      await upload(saved);
      await expect(app.tick).toHaveText("3");
      expect(await app.query("SELECT ecs_hash()")).toEqual([hash]);
    });

    test("names and values are text, never markup or SQL", async ({ app, openWorld }) => {
      const evil = `<img src=x onerror=alert(1)>"'`;
      const [name, text] = [`"${evil.replaceAll('"', '""')}"`, `'${evil.replaceAll("'", "''")}'`];
      await openWorld(`
        CREATE VIRTUAL TABLE ${name} USING component(${name} REAL, y REAL, note TEXT);
        INSERT INTO ecs_entities(name) VALUES (${text});
        INSERT INTO ${name} VALUES (1, 0, 0, ${text});
        INSERT INTO ecs_systems(name, sql) VALUES (${text}, '${`UPDATE ${name} SET ${name} = ${name} + 1`.replaceAll("'", "''")}')`);
      await app.entity(evil).click();
      await app.step(1);
      await expect(app.field(`${evil}.note`)).toHaveValue(evil);
      await expect(app.page.getByRole("region", { name: "Trace" })).toContainText(`${evil}.${evil} 0.0 → 1.0${evil}`);
      await expect.poll(async () => (await app.ink()).count).toBeGreaterThan(0);
      for (const tab of ["Systems", "Tables", "Differences"]) {
        await app.showTab(tab);
        await expect(app.page.getByRole("tabpanel").getByRole(tab === "Systems" ? "list" : "table")).toContainText(
          evil,
        );
      }
      expect(await app.query(`SELECT note AS ${name} FROM ${name}`)).toEqual([evil]);
      await app.submit(`SELECT ecs_fail(${text})`);
      await expect(app.page.getByRole("alert")).toHaveText(`ecs_fail: ${evil}`);
      await expect(app.page.locator("img[src=x]")).toHaveCount(0);
    });

    test("it fits a small laptop, in light and dark", async ({ app, openWorld }) => {
      await app.page.setViewportSize({ width: 1024, height: 576 });
      await openWorld(DUNGEON);
      await app.entity("Hero").click();
      const background = () => app.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      expect(await background()).toBe("rgb(255, 255, 255)");
      await app.page.emulateMedia({ colorScheme: "dark" });
      expect(await background()).toBe("rgb(20, 23, 28)");
      await app.field("Theme").selectOption("Light");
      expect(await background()).toBe("rgb(255, 255, 255)");

      await app.showTab("Console");
      for (const [tab, control] of [
        ["Systems", app.button("Run once")],
        ["Tables", app.field("Table")],
      ] as const) {
        await app.page.keyboard.press("ArrowRight");
        await expect(app.page.getByRole("tab", { name: tab })).toBeFocused();
        await expect(control).toBeInViewport({ ratio: 1 });
      }
      for (const name of ["Fit", "Upload", "Step", "Deselect"])
        await expect(app.button(name)).toBeInViewport({ ratio: 1 });
      expect(
        await app.page.evaluate(() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight]),
      ).toEqual([1024, 576]);
    });
  });
