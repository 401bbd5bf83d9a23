// The page on a game that runs libsqecs-inspector. Its address holds the token, so all are relative.
import { render } from "preact";
import type { Action } from "../wasm/reply.ts";
import { follow, Page } from "./page.tsx";
import type { Backend, TimedReply } from "./world/client.ts";
import { sqlToStopWatching } from "./world/selection.ts";

const SQL_FAILED = 422;
const SHARE_OF_ALL_TIME = 0.02;
const SHARE_OF_SPARE_TIME = 0.25;
/** What the game spends on HTTP, which it does not time. */
const SECONDS_PER_REQUEST = 1e-4;
const SECONDS_PER_BYTE = 5e-10;

async function request(action: Action, body: string | ArrayBuffer): Promise<TimedReply> {
  const response = await fetch(action, { method: "POST", body }).catch(() => {
    const size = action === "load" ? "The file may be larger than it accepts, or it" : "It";
    throw new Error(
      `The game does not answer. ${size} may have quit. After a restart, open the new address that it prints.`,
    );
  });
  if (!response.ok && response.status !== SQL_FAILED) throw new Error(await response.text());
  const bytes = await response.arrayBuffer();
  const timing = /dur=([\d.]+), spare;desc=([\d.]+)/.exec(response.headers.get("Server-Timing") ?? "") ?? [];
  const [, milliseconds = 0, spare = 0] = timing.map(Number);
  inspector.share = SHARE_OF_ALL_TIME + spare * SHARE_OF_SPARE_TIME;
  return {
    bytes,
    failed: !response.ok,
    seconds: milliseconds / 1000 + SECONDS_PER_REQUEST + bytes.byteLength * SECONDS_PER_BYTE,
  };
}

const inspector: Backend = { request, share: SHARE_OF_ALL_TIME };

follow(inspector);
addEventListener("pagehide", () => navigator.sendBeacon("rows", sqlToStopWatching()));
render(<Page title="inspector" />, document.body);
