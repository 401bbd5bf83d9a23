/** A connection that can load extensions, such as one of better-sqlite3. */
export interface Database {
  loadExtension(path: string): unknown;
}

/** The path of the extension, for any SQLite binding or the shell's `.load`. */
export function getLoadablePath(): string;

/** Gives the connection a world. */
export function load(db: Database): void;

export interface Statement {
  all(...values: unknown[]): unknown[];
}

/** A connection of better-sqlite3, or of node:sqlite with `allowExtension`. */
export interface Connection extends Database {
  prepare(sql: string): Statement;
  exec(sql: string): unknown;
  close(): unknown;
}

/** An entity's id, which is below 2^53. */
export type Entity = number;

/** A value for SQL. A number is a REAL, a bigint or a boolean an INTEGER, and bytes a BLOB. */
export type Value = number | bigint | boolean | string | Uint8Array | null;

export type ArrayType =
  | Int8ArrayConstructor
  | Uint8ArrayConstructor
  | Int16ArrayConstructor
  | Uint16ArrayConstructor
  | Int32ArrayConstructor
  | Uint32ArrayConstructor
  | Float32ArrayConstructor
  | Float64ArrayConstructor
  | BigInt64ArrayConstructor
  | BigUint64ArrayConstructor;

/** In floats, NaN is NULL. A BigUint64Array holds ids, and 0 is NULL in it. */
export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

/** The kind of array for each column, as in `{ x: Float32Array, y: Float32Array }`. */
export type Shape = Record<string, ArrayType>;

export type ArraysOf<S extends Shape> = { [Name in keyof S]: InstanceType<S[Name]> };

/** A value for each row, or one for all. */
export type Column = TypedArray | (number | boolean | null)[] | number | boolean;

export interface Migration {
  /** Lets fields be lost that the new definitions lack. */
  dropUnknown?: boolean;
}

/** When a system runs, as in the columns of `ecs_systems`. */
export interface Schedule {
  phase?: string;
  priority?: number;
  interval?: number;
  every?: number;
}

/** The two arguments of `ecs_unpack` for these columns, which become column1, column2 and so on. */
export function packed(columns: Record<string, Column>): [rows: Uint8Array, types: string];

/**
 * The entities, tables and systems of one connection. Each method is all or nothing, and throws
 * with the cause if it fails.
 */
export class World {
  /**
   * Loads the extension into a connection, or opens a file with node:sqlite. Each commit stores the
   * world in the file. The default is a world in memory alone.
   */
  constructor(database?: Connection | string);

  /** The connection, for any other SQL. */
  readonly db: Connection;

  /** Frees the world, unless it belongs to a connection that you passed in. */
  close(): void;

  /**
   * Makes the world's tables, views and systems those of the text, and keeps its rows. Returns the
   * number of definitions that changed.
   */
  define(sql: string, migration?: Migration): number;

  /** Adds a system: SQL that runs in each tick, with `:dt`, `:tick` and `:time`. */
  system(name: string, sql: string, schedule?: Schedule): void;

  /**
   * Runs INSERTs, UPDATEs and DELETEs, compiled if possible, and returns the rows changed. The
   * values go to `?1`, `?2` and so on, or to each `?` in turn.
   */
  execute(sql: string, ...values: Value[]): number;

  /** Has SQLite run one statement, with a value for each `?`. For many rows, use `select`. */
  query(sql: string, ...values: Value[]): Record<string, unknown>[];

  /** Like `query`, but returns the one column of the first row, or undefined for no rows. */
  value(sql: string, ...values: Value[]): unknown;

  /** Returns a setting, such as "threads" or "seed", after changing it if `value` is given. */
  config(key: string, value?: number | bigint | boolean | string): number | string;

  /** Calls `work`, and undoes its changes if it throws. Transactions nest. */
  transaction<T>(work: () => T): T;

  /**
   * Spawns an entity: `spawn("rock", { position: { x: 1 }, frozen: {} })`. The keys `ecs_name`,
   * `ecs_parent` and `ecs_enabled` set the entity's own properties.
   */
  spawn(template?: string | null, components?: Record<string, unknown>): Entity;

  /** Returns the entity's components, each with its fields, or undefined if it is dead. */
  get(entity: Entity): Record<string, Record<string, number | string | null>> | undefined;

  /** Destroys the entity and its descendants. A dead id is no error. */
  destroy(entity: Entity): void;

  /** Runs `count` ticks of `dt` seconds, and returns the number of the last. */
  tick(dt: number, count?: number): number;

  /** Runs one system now, without advancing time. Returns the number of rows changed. */
  run(system: string, dt?: number): number;

  /**
   * Returns the rows of a SELECT, compiled if possible, one after another in one array. Values are
   * as for `execute`. A number that doesn't fit the array is an error.
   */
  select<T extends ArrayType>(sql: string, kind: T, ...values: Value[]): InstanceType<T>;
  /** Returns an array for each column of a SELECT. The shape lists them in order. */
  select<S extends Shape>(sql: string, shape: S, ...values: Value[]): ArraysOf<S>;

  /**
   * Returns a copy of a table, with an array for each of its keys, such as `entity`, and for each
   * named column. By default those are all that hold numbers or ids. Each has the kind of array
   * that fits its type, which is Float64Array for ids and BigInt64Array for INT.
   */
  read(table: string, names?: string[]): Record<string, TypedArray>;
  /** Like that, with the kind of array that you choose for each column. */
  read<S extends Shape>(table: string, shape: S): ArraysOf<S> & Record<string, TypedArray>;

  /**
   * Updates a table from columns, such as `read` gives. The table's key says which row each value
   * belongs to, and keys that match no row are skipped. Returns the number of rows changed.
   */
  write(table: string, columns: Record<string, Column>): number;

  /**
   * Inserts rows, and returns their number. In a template, each spawns an entity. NaN, like a
   * column that is left out, gives the field's default.
   */
  insert(table: string, columns: Record<string, Column>): number;

  /** Writes a snapshot, which any SQLite tool can read. Returns the number of entities. */
  save(path: string): number;

  /** Replaces the state with a snapshot's. Returns the number of entities. */
  load(path: string, migration?: Migration): number;

  /** Returns 16 hexadecimal digits, which are the same for equal states on any machine. */
  hash(): string;

  /** Keeps the present state in memory, under a name. */
  checkpoint(name: string): void;

  /** Goes back to a checkpoint, which stays available. */
  rewind(name: string): void;

  /** Frees a checkpoint. */
  forget(name: string): void;

  /** Returns the changes since a checkpoint, for `apply` on a world in that state. */
  diff(checkpoint: string): Uint8Array;

  /** Applies the changes that `diff` gave. */
  apply(diff: Uint8Array): void;
}
