// sqlite-ecs and SQLite as an ES module. docs/webassembly.md describes it.
import instantiate, { type Exports } from "emscripten-output";
import { type Action, bytesOf, type Cell, type Reply, type Result, resultsOf } from "./reply.ts";

export { SqlError } from "./reply.ts";

export type Value = null | number | bigint | string | Uint8Array;
export type Parameter = Value | boolean | ArrayBufferView;

const encoder = new TextEncoder();

/** The numbers of sqe_value_type. */
const valueTypes = { null: 0, integer: 1, real: 2, text: 3, blob: 4 };

function valueOf(cell: Cell): Value {
  if (cell === null || typeof cell !== "object") return cell;
  if ("hex" in cell) return Uint8Array.from(cell.hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  return /^-?\d+$/.test(cell.number) ? BigInt(cell.number) : Number(cell.number);
}

function bytesOfData(data: string | ArrayBuffer | ArrayBufferView): Uint8Array {
  if (typeof data === "string") return encoder.encode(data);
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

/** A world, on a SQLite connection of its own in memory. */
export class World {
  readonly #exports: Exports;
  #pointer: number;

  constructor(exports: Exports) {
    this.#exports = exports;
    this.#pointer = exports._sqe_wasm_open();
    if (!this.#pointer) throw new Error("out of memory");
  }

  /** Runs statements, with the values as ?1, ?2 and so on. Gives the result of each. */
  run(sql: string, ...values: Parameter[]): Result<Value>[] {
    return resultsOf(this.#runTrusted(sql, values, false)).map((result) => ({
      ...result,
      rows: result.rows.map((row) => row.map(valueOf)),
    }));
  }

  /** Runs a SELECT, and gives its rows as an array of C structs, as ecs_pack does. */
  pack(select: string, types: string, ...values: Parameter[]): ArrayBuffer {
    const sql = `SELECT ecs_pack(?, ?${", ?".repeat(values.length)})`;
    return bytesOf(this.#runTrusted(sql, [select, types, ...values], true));
  }

  /** Gives the bytes of a snapshot. */
  save(): ArrayBuffer {
    return bytesOf(this.serve("save", ""));
  }

  /** Loads a snapshot or a host database, as ecs_load does. Its SQL stays in the sandbox. */
  load(file: ArrayBuffer | ArrayBufferView): void {
    bytesOf(this.serve("load", file));
  }

  /** Answers a request of the page, as the inspector does. Its SQL is untrusted. */
  serve(action: Action, body: string | ArrayBuffer | ArrayBufferView): Reply {
    this.#withBytes(body, (bytes, size) => {
      if (action === "save") this.#exports._sqe_wasm_save(this.#open);
      else if (action === "load") this.#exports._sqe_wasm_load(this.#open, bytes, size);
      else this.#exports._sqe_wasm_run(this.#open, bytes, size, false, action === "blob");
    });
    return this.#reply();
  }

  /** Like sqecs_inspector_poll, gives whether the page lets the game tick in this frame. */
  poll(): boolean {
    return this.#exports._sqe_wasm_poll(this.#open) !== 0;
  }

  /** Like sqecs_inspector_pause. */
  pause(reason = ""): void {
    this.#withBytes(`${reason}\0`, (text) => this.#exports._sqe_wasm_pause(this.#open, text));
  }

  close(): void {
    if (this.#pointer) this.#exports._sqe_wasm_close(this.#pointer);
    this.#pointer = 0;
  }

  get #open(): number {
    if (!this.#pointer) throw new Error("the world is closed");
    return this.#pointer;
  }

  #withBytes<T>(data: string | ArrayBuffer | ArrayBufferView, use: (bytes: number, size: number) => T): T {
    const bytes = bytesOfData(data);
    const memory = this.#exports._malloc(bytes.length + 1);
    if (!memory) throw new Error("out of memory");
    try {
      this.#exports.HEAPU8.set(bytes, memory);
      return use(memory, bytes.length);
    } finally {
      this.#exports._free(memory);
    }
  }

  /** A whole number is an INTEGER, so that ids and counts work as they do in SQL. */
  #addValue(value: Parameter): void {
    const add = (type: number, integer = 0n, real = 0, bytes = 0, size = 0) => {
      if (!this.#exports._sqe_wasm_add_value(this.#open, type, integer, real, bytes, size))
        throw new Error("out of memory");
    };
    if (value === null) add(valueTypes.null);
    else if (typeof value === "string" || ArrayBuffer.isView(value))
      this.#withBytes(value, (bytes, size) =>
        add(typeof value === "string" ? valueTypes.text : valueTypes.blob, 0n, 0, bytes, size),
      );
    else if (typeof value === "number" && !Number.isSafeInteger(value)) add(valueTypes.real, 0n, value);
    else if (!["number", "bigint", "boolean"].includes(typeof value))
      throw new TypeError(`a value must be null, a number, a string or a typed array, not ${typeof value}`);
    else if (BigInt.asIntN(64, BigInt(value)) === BigInt(value)) add(valueTypes.integer, BigInt(value));
    else throw new RangeError(`${value} has more than 64 bits`);
  }

  #runTrusted(sql: string, values: Parameter[], wantsBlob: boolean): Reply {
    try {
      for (const value of values) this.#addValue(value);
      this.#withBytes(sql, (text, size) => this.#exports._sqe_wasm_run(this.#open, text, size, true, wantsBlob));
      return this.#reply();
    } finally {
      this.#exports._sqe_wasm_clear_values(this.#open);
    }
  }

  /** Copies the sqe_reply with which the world's struct starts. */
  #reply(): Reply {
    const { HEAPU8, HEAPU32 } = this.#exports;
    const [start = 0, size = 0] = HEAPU32.subarray(this.#open / 4);
    return { bytes: HEAPU8.slice(start, start + size).buffer, failed: HEAPU8[this.#open + 8] !== 0 };
  }
}

export interface Options {
  /** The bytes of sqlite-ecs.wasm. By default they are fetched from beside this module. */
  wasmBinary?: ArrayBuffer | Uint8Array;
  /** Asked ten times a second during a long `serve`. If it gives true, the request fails. */
  isStopped?: () => boolean;
}

export interface Ecs {
  /** The instruction set of the native executor's loops. */
  kernels: string;
  open(): World;
}

async function fetchBinary(): Promise<ArrayBuffer> {
  const response = await fetch(new URL("sqlite-ecs.wasm", import.meta.url));
  if (!response.ok) throw new Error(`sqlite-ecs.wasm cannot be fetched: status ${response.status}`);
  return response.arrayBuffer();
}

export async function load({ wasmBinary, isStopped = () => false }: Options = {}): Promise<Ecs> {
  const exports = await instantiate({ wasmBinary: wasmBinary ?? (await fetchBinary()), isStopped });
  return { kernels: exports.UTF8ToString(exports._sqe_wasm_kernels()), open: () => new World(exports) };
}
