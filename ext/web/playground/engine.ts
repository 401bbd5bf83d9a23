// The page's side of the worker.
import { transfer, wrap } from "comlink";
import { bytesOf } from "../../wasm/reply.ts";
import { type Backend, messageOf, whileWaiting } from "../world/client.ts";
import type { Engine } from "./worker.ts";

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const engine = wrap<Engine>(worker);

const explain = (reason: string) =>
  new Error(
    `The playground can't run (${reason}). It needs WebAssembly with SIMD, and must be served over HTTP. Reload to try again.`,
  );

let breakdown: Error | undefined;
const pending = new Set<(error: Error) => void>();
worker.addEventListener("error", (event) => {
  breakdown = explain(event.message || "its worker did not load");
  for (const reject of pending) reject(breakdown);
});

/** A failure of SQL is a reply. Whatever the worker throws means that the module itself has failed. */
function ask<T>(call: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    if (breakdown) return reject(breakdown);
    pending.add(reject);
    call()
      .then(resolve, (error: unknown) => reject(explain(messageOf(error))))
      .finally(() => pending.delete(reject));
  });
}

let stopUrl = "";

function stop(): void {
  URL.revokeObjectURL(stopUrl);
  stopUrl = URL.createObjectURL(new Blob());
  void engine.setStopUrl(stopUrl);
}

stop();
document.addEventListener("visibilitychange", () => void engine.setHidden(document.hidden));

export const playground: Backend = {
  request: (action, body) =>
    ask(() => engine.request(action, typeof body === "string" ? body : transfer(body, [body]))),
  share: 1,
  stop,
};

/** Runs untrusted SQL in a new world. If it fails, the old world stays. */
export async function startWorld(sql: string, ticksPerSecond?: number): Promise<void> {
  bytesOf(await whileWaiting(ask(() => engine.start(sql, ticksPerSecond))));
}
