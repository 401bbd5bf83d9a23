// The replies of ext/console/reply.c, which the WebAssembly module and the inspector both give.

export type Action = "rows" | "blob" | "save" | "load";

export interface Reply {
  bytes: ArrayBuffer;
  /** The bytes are JSON that says why. */
  failed: boolean;
}

/** A value in a reply. Reals and large integers are text, so that no digit is lost. */
export type Cell = null | number | string | { number: string } | { size: number; hex: string };

/** What one statement gave. `count` includes the rows that were left out. */
export interface Result<Value = Cell> {
  columns: string[];
  rows: Value[][];
  count: number;
  changes: number;
}

export class SqlError extends Error {
  override name = "SqlError";
  /** The byte of the SQL, in UTF-8, at which the failed statement or its fault starts. */
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

const decoder = new TextDecoder();

/** Throws if the reply is a failure. */
export function bytesOf(reply: Reply): ArrayBuffer {
  if (!reply.failed) return reply.bytes;
  if (!reply.bytes.byteLength) throw new SqlError("out of memory", 0);
  const failure = JSON.parse(decoder.decode(reply.bytes)) as { error: string; offset: number };
  throw new SqlError(failure.error, failure.offset);
}

export function resultsOf(reply: Reply): Result[] {
  return JSON.parse(decoder.decode(bytesOf(reply))) as Result[];
}
