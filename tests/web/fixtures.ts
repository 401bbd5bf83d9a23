import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { build, Program, shell } from "./programs.ts";

export { expect };

export const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";

export type Host = "playground" | "inspector";

/** The page, as a user works it. */
export class App {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  get tick(): Locator {
    return this.page.getByTestId("tick");
  }

  get canvas(): Locator {
    return this.page.getByRole("application");
  }

  get results(): Locator {
    return this.page.getByRole("region", { name: "Results" });
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  field(name: string): Locator {
    return this.page.getByLabel(name, { exact: true });
  }

  entity(name: string): Locator {
    return this.page.getByRole("treeitem", { name });
  }

  async readTick(): Promise<number> {
    return Number((await this.tick.textContent())?.replaceAll(",", ""));
  }

  async showTab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
  }

  async replaceText(editor: string, text: string): Promise<void> {
    await this.page.getByRole("textbox", { name: editor, exact: true }).focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async submit(sql: string): Promise<void> {
    await this.showTab("Console");
    await this.replaceText("SQL", sql);
    await this.page.keyboard.press("ControlOrMeta+Enter");
  }

  /** Runs SQL in the console, and gives the cells of its last result. */
  async query(sql: string): Promise<string[]> {
    const marker = `run ${Math.random()}`;
    await this.submit(`SELECT '${marker}'; ${sql}`);
    await expect(this.results).toContainText(marker);
    return this.results.getByRole("table").last().getByRole("cell").allTextContents();
  }

  async step(count: number): Promise<void> {
    const start = await this.readTick();
    for (let done = 1; done <= count; done++) {
      await this.button("Step").click();
      await expect(this.tick).toHaveText(String(start + done));
    }
  }

  /** The middle of what is drawn opaque on the canvas, in CSS pixels, and the number of such pixels. */
  ink(): Promise<{ x: number; y: number; count: number }> {
    return this.canvas.evaluate((canvas: HTMLCanvasElement) => {
      const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      let [x, y, count] = [0, 0, 0];
      for (let i = 0; i < pixels.length / 4; i++)
        if ((pixels[4 * i + 3] ?? 0) > 200)
          [x, y, count] = [x + (i % canvas.width), y + Math.floor(i / canvas.width), count + 1];
      return { x: x / count, y: y / count, count };
    });
  }
}

interface Fixtures {
  host: Host;
  app: App;
  /** Starts a program that is stopped after the test, and must then have found no fault in itself. */
  start: (command: string, args: string[], env?: Record<string, string>) => Program;
  /** Shows the world that the SQL makes, paused, on the test's host. */
  openWorld: (sql: string, isLarge?: boolean) => Promise<void>;
}

export const test = base.extend<Fixtures, { playground: string; module: string }>({
  host: ["playground", { option: true }],

  // Playwright reads a fixture's needs from its pattern, even if it has none.
  /* eslint-disable no-empty-pattern */
  playground: [({}, use) => serve(`${build}/playground`, use), { scope: "worker" }],
  module: [({}, use) => serve(`${build}/wasm`, use), { scope: "worker" }],
  /* eslint-enable no-empty-pattern */

  app: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.on(
      "request",
      (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()),
    );
    await use(new App(page));
    expect(faults).toEqual([]);
  },

  start: async ({ app }, use) => {
    const programs: Program[] = [];
    await use((command, args, env) => {
      const program = new Program(`${build}/${command}`, args, env);
      programs.push(program);
      return program;
    });
    await app.page.close();
    for (const program of programs) expect(await program.stop()).toEqual({ code: 0, errors: "" });
  },

  openWorld: async ({ app, host, playground, start }, use, info) => {
    await use(async (sql, isLarge = false) => {
      const file = info.outputPath("world.db");
      if (host === "inspector") shell(`${sql}; SELECT ecs_save('${file}');`);
      await app.page.goto(
        host === "inspector"
          ? await start(isLarge ? "sqecs-inspect" : "sqecs-inspect-checked", [file]).address()
          : `${playground}#${new URLSearchParams({ sql: `${sql}; SELECT ecs_pause()` })}`,
      );
      await expect(app.button("Resume")).toBeVisible();
    });
  },
});

async function serve(folder: string, use: (address: string) => Promise<void>): Promise<void> {
  const server = new Program(process.execPath, [`${build}/web/ext/web/build.js`, "serve", folder, "0"]);
  await use(await server.address());
  await server.stop();
}
