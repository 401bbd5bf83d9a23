// The page's one way to a world, with the progress and the failures that the user sees.
import { signal } from "@preact/signals";
import { type Action, type Reply, type Result, resultsOf } from "../../wasm/reply.ts";

export interface TimedReply extends Reply {
  /** The time that the request took from the game. */
  seconds: number;
}

export interface Backend {
  request(action: Action, body: string | ArrayBuffer): Promise<TimedReply>;
  /** The share of a running game's time that keeping the page up to date may take. */
  share: number;
  /** Makes the request that is running fail. */
  stop?(): void;
}

const SLOW_MILLISECONDS = 400;

export let backend: Backend;

export function connect(given: Backend): void {
  backend = given;
}

/** Grows whenever the world may have changed other than by running on. */
export const revision = signal(0);

/** What the user is waiting for. */
export const tasks = signal<readonly { label: string }[]>([]);

/** How many requests have been pending for a noticeable time. */
export const slowRequests = signal(0);

/** The last failure that has no better place to be shown. */
export const notice = signal<string>();

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Counts the request among the slow ones, once it is. */
export async function whileWaiting<T>(pending: Promise<T>): Promise<T> {
  let isSlow = false;
  const timer = setTimeout(() => {
    isSlow = true;
    slowRequests.value++;
  }, SLOW_MILLISECONDS);
  try {
    return await pending;
  } finally {
    clearTimeout(timer);
    if (isSlow) slowRequests.value--;
  }
}

export const request: Backend["request"] = (action, body) => whileWaiting(backend.request(action, body));

export async function run(sql: string): Promise<Result[]> {
  return resultsOf(await request("rows", sql));
}

/** Does something that the user asked for, with progress shown, and then refreshes the page. */
export async function perform<T>(label: string, work: () => Promise<T>): Promise<T> {
  const task = { label };
  tasks.value = [...tasks.peek(), task];
  try {
    return await work();
  } finally {
    tasks.value = tasks.peek().filter((other) => other !== task);
    revision.value++;
  }
}

/** Like `perform`, but a failure becomes the notice. `label` is a phrase such as "Pausing". */
export async function attempt(label: string, work: string | (() => Promise<unknown>)): Promise<void> {
  notice.value = undefined;
  try {
    await perform(label, typeof work === "string" ? () => run(work) : work);
  } catch (error) {
    notice.value = `${label} failed: ${messageOf(error)}`;
  }
}
