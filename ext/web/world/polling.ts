// Keeping the page up to date, without taking more than its share of the game's time.
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { type Action, type Result, resultsOf } from "../../wasm/reply.ts";
import { backend, messageOf, request, revision, type TimedReply } from "./client.ts";

export interface Pace {
  /** The least time between two requests. 0 is once a frame. */
  seconds: number;
  /** Its part of the backend's share. The parts of all that is on the screen add up to 1. */
  part: number;
  /** It keeps its pace while the world is paused, and goes on while the page is hidden. */
  isConstant?: boolean;
}

export const isPaused = signal(false);

const PAUSED_SECONDS = 1;
const PAUSED_SHARE = 0.1;
const FAILED_SECONDS = 2;
const DEFAULT_PACE: Pace = { seconds: 0.25, part: 0.08 };

function secondsToRest(pace: Pace, cost: number): number {
  if (pace.isConstant) return pace.seconds;
  return isPaused.peek()
    ? Math.max(PAUSED_SECONDS, cost / PAUSED_SHARE)
    : Math.max(pace.seconds, cost / (backend.share * pace.part));
}

/** Waits until the time `until`, or until the world is revised after the revision `seen`. */
function rest(until: number, seen: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      queueMicrotask(unsubscribe);
      resolve();
    };
    const timer = setTimeout(wake, until - performance.now());
    const unsubscribe = revision.subscribe((now) => now !== seen && queueMicrotask(wake));
  });
}

const nextFrame = () => new Promise(requestAnimationFrame);

/** Sends a request again and again, until the function that it returns is called. */
export function poll(
  action: Action,
  sql: string,
  pace: Pace,
  take: (reply: TimedReply) => void,
  fail: (message: string) => void,
): () => void {
  let isStopped = false;
  const pollOnce = async () => {
    const seen = revision.peek();
    const start = performance.now();
    let seconds = FAILED_SECONDS;
    try {
      const reply = await request(action, sql);
      seconds = Math.max(secondsToRest(pace, reply.seconds), reply.failed ? FAILED_SECONDS : 0);
      if (!isStopped) take(reply);
    } catch (error) {
      if (!isStopped) fail(messageOf(error));
    }
    await rest(start + seconds * 1000, seen);
    if (!pace.isConstant) await nextFrame();
  };
  void (async () => {
    while (!isStopped) await pollOnce();
  })();
  return () => {
    isStopped = true;
  };
}

export interface Live<T> {
  /** The latest value, which may still be that of earlier SQL. */
  value?: T;
  isCurrent: boolean;
  error?: string;
}

/** Follows the results of some SQL, if there is any, for as long as the component is shown. */
export function useLive<T>(sql: string | undefined, read: (results: Result[]) => T, pace = DEFAULT_PACE): Live<T> {
  const [state, setState] = useState<{ sql?: string; value?: T; error?: string }>({});
  useEffect(() => {
    if (!sql) return undefined;
    return poll(
      "rows",
      sql,
      pace,
      (reply) => setState({ sql, value: read(resultsOf(reply)) }),
      (error) => setState({ sql, error }),
    );
  }, [sql]);
  const isCurrent = state.sql === sql;
  return { value: sql ? state.value : undefined, isCurrent, error: isCurrent ? state.error : undefined };
}
