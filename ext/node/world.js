// The class World, which index.d.ts documents. Each method is a call or two of the SQL functions.
"use strict";

const { arrayTypes, layOut, packEach, split, viewAs } = require("./arrays.js");
const { load } = require("./extension.js");

/** @import * as api from "./index" */
/** @typedef {{ name: string, type: string, is_key: number | bigint, hidden: number | bigint }} TableColumn */

/** @param {string} name */
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

/** SQL ignores the case of ASCII letters alone. @param {string} name */
const folded = (name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** Neither driver binds a boolean. @param {api.Value} value */
const bindable = (value) => (typeof value === "boolean" ? BigInt(value) : value);

/** A driver may bind an empty array as NULL. @param {api.Value} value */
const placeholder = (value) => (ArrayBuffer.isView(value) ? "coalesce(?, x'')" : "?");

/** @param {api.Migration} migration */
const flagsOf = (migration) => (migration.dropUnknown ? ["drop_unknown"] : []);

/**
 * @param {string} table
 * @param {TableColumn[]} known
 * @param {string[]} names
 */
function findColumns(table, known, names) {
  const found = names.map((name) => {
    const column = known.find((each) => folded(each.name) === folded(name));
    if (column) return column;
    const listed = known.filter((each) => !each.hidden).map((each) => each.name);
    throw new RangeError(`${table} has no column "${name}"; it has ${listed.join(", ")}`);
  });
  const twice = found.find((column, i) => found.indexOf(column) !== i);
  if (twice) throw new RangeError(`the column "${twice.name}" is given twice`);
  return found;
}

/**
 * A FROM clause that joins the arrays of `packEach` side by side, which saves making rows of them.
 * @param {number} count
 * @param {number} first the array to start with
 */
function unpackedArrays(count, first) {
  /** @param {number} i */
  const array = (i) => `ecs_unpack(?${2 * i + 1}, ?${2 * i + 2}) AS ecs_${i}`;
  const others = Array.from({ length: count }, (_, i) => i).filter((i) => i !== first);
  return array(first) + others.map((i) => ` JOIN ${array(i)} ON ecs_${i}.ordinal = ecs_${first}.ordinal`).join("");
}

/** @param {number} i */
const unpackedColumn = (i) => `ecs_${i}.column1`;

/** @param {string} path */
function openWithNode(path) {
  // It is required only here, so that better-sqlite3 works on a Node that lacks it.
  const { DatabaseSync } = require("node:sqlite");
  return new DatabaseSync(path, { allowExtension: true });
}

/** @implements {api.World} */
class World {
  /** @type {Map<string, api.Statement>} */
  #statements = new Map();
  #ownsDb;

  /** @param {api.Connection | string} database */
  constructor(database = ":memory:") {
    const own = typeof database === "string" ? openWithNode(database) : undefined;
    this.#ownsDb = own !== undefined;
    this.db = own ?? /** @type {api.Connection} */ (database);
    try {
      load(this.db);
      own?.enableLoadExtension(false);
      this.value("SELECT tick FROM ecs_world");
      if (database === ":memory:") this.config("sync", "manual");
    } catch (error) {
      this.close();
      throw error;
    }
  }

  close() {
    if (this.#ownsDb) this.db.close();
    this.#ownsDb = false;
  }

  // ---- SQL ----

  /** @type {api.World["define"]} */
  define(sql, migration = {}) {
    return Number(this.#call("ecs_define", sql, ...flagsOf(migration)));
  }

  /** @type {api.World["system"]} */
  system(name, sql, { phase = "update", priority = 0, interval, every } = {}) {
    this.execute(
      'INSERT INTO ecs_systems(name, sql, phase, priority, "interval", every) VALUES (?, ?, ?, ?, ?, ?)',
      name, sql, phase, priority, interval ?? null, every ?? null,
    );
  }

  /** @type {api.World["execute"]} */
  execute(sql, ...values) {
    return Number(this.#call("ecs_exec", sql, ...values));
  }

  /** @type {api.World["query"]} */
  query(sql, ...values) {
    return this.db.prepare(sql).all(...values.map(bindable)).map((row) => ({ ...Object(row) }));
  }

  /** @type {api.World["value"]} */
  value(sql, ...values) {
    return Object.values(this.query(sql, ...values)[0] ?? {})[0];
  }

  /** @type {api.World["config"]} */
  config(key, value) {
    return /** @type {number | string} */ (this.#call("ecs_config", key, ...(value === undefined ? [] : [value])));
  }

  /** @type {api.World["transaction"]} */
  transaction(work) {
    this.db.exec("SAVEPOINT ecs_world");
    try {
      const result = work();
      if (typeof Object(result).then === "function") {
        throw new TypeError("a transaction's function can't be async: it ends when the function returns");
      }
      this.db.exec("RELEASE ecs_world");
      return result;
    } catch (error) {
      this.#rollBack();
      throw error;
    }
  }

  // ---- Entities and time ----

  /** @type {api.World["spawn"]} */
  spawn(template, components = {}) {
    const fields = JSON.stringify(components, (name, value) => {
      if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${name} is ${value}`);
      return typeof value === "bigint" ? String(value) : value;
    });
    return Number(this.#call("ecs_spawn", template ?? null, fields));
  }

  /** @type {api.World["get"]} */
  get(entity) {
    const text = this.#call("ecs_json", entity);
    return text === null ? undefined : JSON.parse(String(text));
  }

  /** @type {api.World["destroy"]} */
  destroy(entity) {
    this.#call("ecs_destroy", entity);
  }

  /** @type {api.World["tick"]} */
  tick(dt, count = 1) {
    return Number(this.#call("ecs_tick", dt, count));
  }

  /** @type {api.World["run"]} */
  run(system, dt = 0) {
    return Number(this.#call("ecs_run", system, dt));
  }

  // ---- Arrays ----

  /**
   * @param {string} sql
   * @param {api.ArrayType | api.Shape} shape
   * @param {api.Value[]} values
   * @returns {any}
   */
  select(sql, shape, ...values) {
    const kinds = typeof shape === "object" ? Object.values(shape) : [shape];
    // The comma keeps the type of a shape with one column from standing for several.
    const types = layOut(kinds).types + (typeof shape === "object" ? "," : "");
    const rows = /** @type {Uint8Array} */ (this.#call("ecs_pack", sql, types, ...values));
    if (typeof shape !== "object") return viewAs(shape, rows);
    const columns = split(rows, kinds);
    return Object.fromEntries(Object.keys(shape).map((name, i) => [name, columns[i]]));
  }

  /**
   * Packs each column on its own, which gives its array with no further copy.
   * @param {string} table
   * @param {api.Shape | string[]} [wanted]
   * @returns {any}
   */
  read(table, wanted) {
    const known = this.#columns(table);
    const sized = known.filter((column) => Object.hasOwn(arrayTypes, column.type));
    const names = Array.isArray(wanted)
      ? wanted
      : wanted ? Object.keys(wanted) : sized.filter((column) => !column.hidden).map((column) => column.name);
    const named = findColumns(table, known, names);
    const unsized = named.find((column) => !sized.includes(column));
    if (unsized) throw new TypeError(`${table}.${unsized.name} is ${unsized.type}: read it with query()`);
    const keys = sized.filter((column) => column.is_key && !named.includes(column));
    const columns = [...keys, ...named];
    if (columns.length === 0) throw new TypeError(`${table} has no column of numbers: read it with query()`);
    const labels = [...keys.map((key) => key.name), ...names];
    const kinds = columns.map((column, i) =>
      wanted && !Array.isArray(wanted) && i >= keys.length ? wanted[labels[i]] : arrayTypes[column.type]);
    const blobs = Object.values(this.#row(
      `SELECT ${columns.map((_, i) => `ecs_pack(?, ?) AS c${i}`).join(", ")}`,
      columns.flatMap((column, i) => [`SELECT ${quoted(column.name)} FROM ${quoted(table)}`, layOut([kinds[i]]).types]),
    ));
    return Object.fromEntries(labels.map((label, i) => [label, viewAs(kinds[i], /** @type {Uint8Array} */ (blobs[i]))]));
  }

  /** @type {api.World["write"]} */
  write(table, columns) {
    const known = this.#columns(table);
    const given = findColumns(table, known, Object.keys(columns));
    const keys = known.filter((column) => column.is_key);
    if (keys.length === 0) throw new RangeError(`${table} has no key to find its rows by: use execute()`);
    if (!keys.every((key) => given.includes(key)) || given.length === keys.length) {
      const names = keys.map((key) => key.name).join(", ");
      throw new RangeError(`the rows must have ${names}, and at least one other column of ${table}`);
    }
    /** @param {TableColumn} column */
    const equation = (column) => `${quoted(column.name)} = ${unpackedColumn(given.indexOf(column))}`;
    return this.execute(
      `UPDATE ${quoted(table)} AS ecs_row SET ${given.filter((column) => !column.is_key).map(equation).join(", ")} ` +
        `FROM ${unpackedArrays(given.length, given.indexOf(keys[0]))} ` +
        `WHERE ${keys.map((key) => `ecs_row.${equation(key)}`).join(" AND ")}`,
      ...packEach(columns),
    );
  }

  /** @type {api.World["insert"]} */
  insert(table, columns) {
    const given = findColumns(table, this.#columns(table), Object.keys(columns));
    return this.execute(
      `INSERT INTO ${quoted(table)}(${given.map((column) => quoted(column.name)).join(", ")}) ` +
        `SELECT ${given.map((_, i) => unpackedColumn(i)).join(", ")} FROM ${unpackedArrays(given.length, 0)}`,
      ...packEach(columns),
    );
  }

  // ---- Files and history ----

  /** @type {api.World["save"]} */
  save(path) {
    return Number(this.#call("ecs_save", path));
  }

  /** @type {api.World["load"]} */
  load(path, migration = {}) {
    return Number(this.#call("ecs_load", path, ...flagsOf(migration)));
  }

  hash() {
    return String(this.#call("ecs_hash"));
  }

  /** @type {api.World["checkpoint"]} */
  checkpoint(name) {
    this.#call("ecs_checkpoint", name);
  }

  /** @type {api.World["rewind"]} */
  rewind(name) {
    this.#call("ecs_rewind", name);
  }

  /** @type {api.World["forget"]} */
  forget(name) {
    this.#call("ecs_forget", name);
  }

  /** @type {api.World["diff"]} */
  diff(checkpoint) {
    return /** @type {Uint8Array} */ (this.#call("ecs_diff", checkpoint));
  }

  /** @type {api.World["apply"]} */
  apply(diff) {
    this.#call("ecs_apply", diff);
  }

  // ---- Helpers ----

  /** Only SQL of a few fixed forms comes here, so the statements are kept. @param {string} sql */
  #prepared(sql) {
    const statement = this.#statements.get(sql) ?? this.db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /**
   * @param {string} sql
   * @param {api.Value[]} values
   * @returns {Record<string, unknown>}
   */
  #row(sql, values) {
    return Object(this.#prepared(sql).all(...values.map(bindable))[0]);
  }

  /**
   * @param {string} name
   * @param {api.Value[]} values
   */
  #call(name, ...values) {
    return this.#row(`SELECT ${name}(${values.map(placeholder).join(", ")}) AS result`, values).result;
  }

  /** @param {string} table */
  #columns(table) {
    return /** @type {TableColumn[]} */ (this.#prepared("SELECT * FROM ecs_columns(?)").all(table));
  }

  /** SQLite may have rolled back already. On a locked file, even the RELEASE after a rollback fails. */
  #rollBack() {
    try {
      this.db.exec("ROLLBACK TO ecs_world");
    } catch {
      return;
    }
    try {
      this.db.exec("RELEASE ecs_world");
    } catch {
      this.db.exec("ROLLBACK");
    }
  }
}

module.exports = { World };
