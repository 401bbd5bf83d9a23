// The playground's world and its game loop, off the page's thread.
import { expose, transfer } from "comlink";
import { type Action, bytesOf, type Reply } from "../../wasm/reply.ts";
import { load, type World } from "../../wasm/world.ts";
import type { TimedReply } from "../world/client.ts";

/** A world that can't keep up runs slower, and leaves the worker time to answer. */
const MAX_TICKS_BEHIND = 4;
const MAX_CATCH_UP_MILLISECONDS = 8;
const DEFAULT_TICKS_PER_SECOND = 60;

/** The page stops a request by revoking this URL, since a busy worker reads no messages. */
let stopUrl = "";

function isStopped(): boolean {
  const probe = new XMLHttpRequest();
  try {
    probe.open("GET", stopUrl, false);
    probe.send();
    return false;
  } catch {
    return true;
  }
}

const loading = load({ isStopped });
// Each request reports the failure.
loading.catch(() => undefined);
let world: World | undefined;
let ticksPerSecond = DEFAULT_TICKS_PER_SECOND;
let nextTick = 0;
let isHidden = false;

function tick(playing: World): void {
  try {
    bytesOf(playing.serve("blob", `SELECT ecs_tick(1.0 / ${ticksPerSecond})`));
  } catch (error) {
    playing.pause((error as Error).message);
  }
}

function runDueTicks(): void {
  const start = performance.now();
  const period = 1000 / ticksPerSecond;
  nextTick = Math.max(nextTick, start - MAX_TICKS_BEHIND * period);
  while (world && !isHidden && nextTick <= start) {
    if (world.poll()) tick(world);
    const now = performance.now();
    nextTick = now - start > MAX_CATCH_UP_MILLISECONDS ? Math.max(nextTick + period, now + 2) : nextTick + period;
  }
}

function loop(): void {
  runDueTicks();
  setTimeout(loop, isHidden || !world ? 100 : nextTick - performance.now());
}

function timed(work: () => Reply): TimedReply {
  const start = performance.now();
  const reply = work();
  return transfer({ ...reply, seconds: (performance.now() - start) / 1000 }, [reply.bytes]);
}

/** Fills a new world, which takes the place of the old one only if that succeeds. */
async function replaceWorld(action: Action, body: string | ArrayBuffer, rate: number): Promise<TimedReply> {
  const made = (await loading).open();
  const reply = timed(() => made.serve(action, body));
  (reply.failed ? made : world)?.close();
  if (reply.failed) return reply;
  world = made;
  ticksPerSecond = rate;
  nextTick = performance.now();
  if (action === "load") made.pause();
  return reply;
}

const engine = {
  async request(action: Action, body: string | ArrayBuffer): Promise<TimedReply> {
    if (action === "load") return replaceWorld(action, body, DEFAULT_TICKS_PER_SECOND);
    const ecs = await loading;
    const current = (world ??= ecs.open());
    return timed(() => current.serve(action, body));
  },
  start: (sql: string, rate = DEFAULT_TICKS_PER_SECOND) => replaceWorld("blob", sql, rate),
  setStopUrl: (url: string) => void (stopUrl = url),
  setHidden: (hidden: boolean) => void (isHidden = hidden),
};

export type Engine = typeof engine;

expose(engine);
loop();
