// The inspector's server and its guards. tests/sql/console_guards.c has the guards on SQL.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { ENDLESS, expect, test as base } from "./fixtures.ts";
import { build, Program, shell } from "./programs.ts";

const WORLD = "CREATE VIRTUAL TABLE game USING singleton(score INT DEFAULT 7);";

interface Sent {
  method?: string;
  path?: string;
  /** They replace those of a request from the page. Undefined leaves one out. */
  headers?: Record<string, string | undefined>;
  body?: string;
}

/** Sends a request to an inspector that the test has started. */
async function send(address: URL, { method = "POST", path = `${address.pathname}rows`, headers, body }: Sent) {
  const all = Object.entries({ Origin: address.origin, ...headers }).filter(([, value]) => value !== undefined);
  const sending = request({
    host: address.hostname,
    port: address.port,
    method,
    path,
    headers: Object.fromEntries(all),
    agent: false,
  });
  sending.end(body);
  const [response] = (await once(sending, "response")) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

const test = base.extend<{ address: URL }>({
  address: async ({ start }, use, info) => {
    shell(WORLD, info.outputPath("host.db"));
    await use(new URL(await start("sqecs-inspect-checked", [info.outputPath("host.db")]).address()));
  },
});

const expectScore = async (address: URL, score: number) =>
  expect((await send(address, { body: "SELECT score FROM game" })).text).toContain(`[[${score}]]`);

test("it listens on loopback alone", ({ address }) => {
  const port = Number(address.port).toString(16).toUpperCase().padStart(4, "0");
  const listening = readFileSync("/proc/net/tcp", "utf8").match(new RegExp(`\\w+(?=:${port} \\w+:0000 0A)`, "g"));
  expect(listening).toEqual(["0100007F"]);
});

test("each request needs the token, the Host and the Origin", async ({ address, start }, info) => {
  const other = new URL(await start("sqecs-inspect-checked", [info.outputPath("host.db")]).address());
  const token = address.pathname;
  expect(token).toMatch(/^\/[0-9a-f]{32}\/$/);
  const refusals: [string, Sent][] = [
    ["token", { path: "/rows" }],
    ["token", { path: `${other.pathname}rows` }],
    ["token", { path: `${token.slice(0, -2)}/rows` }],
    ["token", { method: "GET", path: "/" }],
    ["token", { method: "GET", path: "/page.js" }],
    ["Host", { headers: { Host: `game.example:${address.port}`, Origin: `http://game.example:${address.port}` } }],
    ["Host", { headers: { Host: other.host } }],
    ["Host", { method: "GET", path: token, headers: { Host: "game.example", Origin: undefined } }],
    ["Origin", { headers: { Origin: undefined } }],
    ["Origin", { headers: { Origin: "null" } }],
    ["Origin", { headers: { Origin: other.origin } }],
    ["Origin", { headers: { Origin: `${address.origin}.example` } }],
    ["Origin", { method: "GET", path: token, headers: { Origin: "https://game.example" } }],
  ];
  for (const [word, sent] of refusals) {
    const answer = await send(address, { ...sent, body: sent.method ? undefined : "UPDATE game SET score = 0" });
    expect([answer.status, answer.text], JSON.stringify(sent)).toEqual([403, expect.stringContaining(word)]);
  }
  await expectScore(address, 7);
  const host = `LOCALHOST:${address.port}`;
  await send(address, { headers: { Host: host, Origin: `http://${host}` }, body: "UPDATE game SET score = 8" });
  await expectScore(address, 8);
});

test("no path reaches a file, and no other page may frame or read it", async ({ address }) => {
  for (const path of ["README.md", "../README.md", "%2e%2e/README.md", "/README.md", "page.js/", "rows"])
    expect((await send(address, { method: "GET", path: address.pathname + path })).status, path).toBe(404);
  expect((await send(address, { path: `${address.pathname}save/world.db`, body: "" })).status).toBe(404);
  expect((await send(address, { method: "PUT", body: "SELECT 1" })).status).toBe(405);
  const { headers } = await send(address, { method: "GET", path: address.pathname });
  expect(headers["content-security-policy"]).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(headers["access-control-allow-origin"]).toBeUndefined();
});

test("a request past the stated size is refused before it is read", async ({ address }) => {
  const stating = (action: string, size: number) =>
    send(address, { path: address.pathname + action, headers: { "Content-Length": String(size) } });
  expect(await stating("rows", 2_000_001)).toMatchObject({
    status: 413,
    text: expect.stringContaining("at most 2,000,000"),
  });
  expect(await stating("load", 256_000_001)).toMatchObject({ status: 413 });
  expect(await send(address, { headers: { "Transfer-Encoding": "chunked" } })).toMatchObject({ status: 411 });
  await send(address, { body: "UPDATE game SET score = 9".padEnd(2_000_000) });
  await expectScore(address, 9);
});

test("it never changes the file that it shows, and says why it can't show one", async ({ address }, info) => {
  const before = readFileSync(info.outputPath("host.db"));
  await send(address, { body: "UPDATE game SET score = 1; SELECT ecs_tick(1)" });
  await expectScore(address, 1);
  expect(readFileSync(info.outputPath("host.db"))).toEqual(before);
  for (const [args, code, words] of [
    [["missing.db"], 1, "no such file"],
    [["README.md"], 1, "not a database"],
    [[""], 2, "DB="],
    [["a.db", "soon"], 2, "DT="],
  ] as const)
    expect(await new Program(`${build}/sqecs-inspect-checked`, [...args]).ended()).toEqual({
      code,
      errors: expect.stringContaining(words),
    });
});

test("Asteroids prints its address, pauses, steps, and outlasts a runaway", async ({ app, start }) => {
  const game = start("asteroids-inspected", ["sql/asteroids.sql"], {
    SDL_VIDEODRIVER: "dummy",
    SDL_RENDER_DRIVER: "software",
  });
  await app.page.goto(await game.address());
  await expect(app.page.getByRole("list", { name: "Legend" })).toContainText("rock");
  await app.showTab("Systems");
  await app.button("draw rocks").click();
  await expect(app.page.getByText("This system is written in C.")).toBeVisible();

  await app.submit(ENDLESS);
  await expect(app.results.getByRole("alert")).toContainText("interrupted after 2 s");
  await app.button("Pause").click();
  await expect(app.button("Resume")).toBeVisible();
  const [tick] = await app.query("SELECT tick FROM ecs_world");
  await app.button("Step").click();
  await expect(app.tick).toHaveText((Number(tick) + 1).toLocaleString("en"));
  game.type("SELECT 'at ' || tick FROM ecs_world;");
  expect(await game.read(/at \d+$/)).toBe(`at ${Number(tick) + 1}`);

  await app.entity("rock").first().click();
  await expect.poll(async () => (await app.query("SELECT ecs_watch(0, 0)"))[0]).toBe("1");
  await app.page.reload();
  await expect.poll(async () => (await app.query("SELECT ecs_watch(0, 0)"))[0]).toBe("0");
  await game.stop();
  await expect(app.page.getByRole("alert").first()).toContainText("The game does not answer");
});

test("a port that is taken is reported, and the game goes on", async ({ address }) => {
  const game = new Program(`${build}/inspected-game`, ["sql/playground/life.sql", "1", address.port]);
  game.type("start");
  expect(await game.read(/the inspector .*/)).toBe(
    `the inspector cannot listen on port ${address.port}: Address already in use`,
  );
  game.type("measure");
  expect(Number(await game.read(/(?<= )[\d.]+$/))).toBeGreaterThan(0);
  await game.stop();
});

test("the manual's game pauses itself when a tick fails, and ends when its time is up", async ({ app, start }) => {
  const game = start("inspected-example", []);
  await app.page.goto(await game.address());
  await app.submit("INSERT INTO ecs_systems(name, sql) VALUES ('trip', 'SELECT ecs_fail(''tripped'')')");
  await expect(app.page.getByRole("alert")).toContainText("The world has paused: system trip: ecs_fail: tripped");
  await app.submit("DELETE FROM ecs_systems WHERE name = 'trip'; SELECT ecs_tick(60)");
  expect(await game.ended()).toEqual({ code: 0, errors: "" });
});
