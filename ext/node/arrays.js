// Between typed arrays, one for each column, and the rows of structs that ecs_pack and ecs_unpack use.
"use strict";

/** @import { ArrayType, Column, TypedArray } from "./index" */

/** An id is below 2^53, so it is read as a number. @type {Record<string, ArrayType>} */
const arrayTypes = {
  INT64: BigInt64Array,
  INT32: Int32Array,
  INT16: Int16Array,
  INT8: Int8Array,
  UINT32: Uint32Array,
  UINT16: Uint16Array,
  UINT8: Uint8Array,
  BOOL: Uint8Array,
  FLOAT64: Float64Array,
  FLOAT32: Float32Array,
  ENTITY: Float64Array,
};

/** By name, since an array from another realm has another constructor. @type {Record<string, string>} */
const sqlTypes = {
  BigInt64Array: "INT64",
  BigUint64Array: "ENTITY",
  Int32Array: "INT32",
  Int16Array: "INT16",
  Int8Array: "INT8",
  Uint32Array: "UINT32",
  Uint16Array: "UINT16",
  Uint8Array: "UINT8",
  Uint8ClampedArray: "UINT8",
  Buffer: "UINT8",
  Float64Array: "FLOAT64",
  Float32Array: "FLOAT32",
};

/**
 * Lays out a C struct with a member for each kind of array.
 * @param {{ name: string, BYTES_PER_ELEMENT: number }[]} kinds
 */
function layOut(kinds) {
  let end = 0;
  const offsets = kinds.map((kind) => {
    if (!Object.hasOwn(sqlTypes, kind?.name)) {
      throw new TypeError(`${kind?.name ?? kind} is not a kind of typed array, such as Float32Array`);
    }
    end = (Math.ceil(end / kind.BYTES_PER_ELEMENT) + 1) * kind.BYTES_PER_ELEMENT;
    return end - kind.BYTES_PER_ELEMENT;
  });
  const alignment = Math.max(...kinds.map((kind) => kind.BYTES_PER_ELEMENT));
  return {
    types: kinds.map((kind) => sqlTypes[kind.name]).join(", "),
    offsets,
    size: Math.ceil(end / alignment) * alignment,
  };
}

/**
 * Views a blob as an array. It is copied only if it isn't aligned.
 * @template {ArrayType} T
 * @param {T} Kind
 * @param {Uint8Array} blob
 */
function viewAs(Kind, blob) {
  const bytes = blob.byteOffset % 8 === 0 ? blob : new Uint8Array(blob);
  const count = bytes.length / Kind.BYTES_PER_ELEMENT;
  return /** @type {InstanceType<T>} */ (
    new Kind(/** @type {ArrayBuffer} */ (bytes.buffer), bytes.byteOffset, count)
  );
}

/**
 * Copies a column to or from its place in each row, as unsigned words, which keeps every bit.
 * @param {TypedArray} column
 * @param {Uint8Array} rows
 * @param {number} offset
 * @param {number} rowSize
 * @param {boolean} intoRows
 */
function moveColumn(column, rows, offset, rowSize, intoRows) {
  const wordSize = Math.min(column.BYTES_PER_ELEMENT, 4);
  const Words = wordSize === 4 ? Uint32Array : wordSize === 2 ? Uint16Array : Uint8Array;
  const own = new Words(/** @type {ArrayBuffer} */ (column.buffer), column.byteOffset, column.byteLength / wordSize);
  const shared = viewAs(Words, rows);
  const width = column.BYTES_PER_ELEMENT / wordSize;
  const stride = rowSize / wordSize;
  for (let word = 0; word < width; word++) {
    for (let i = word, at = offset / wordSize + word; i < own.length; i += width, at += stride) {
      if (intoRows) shared[at] = own[i];
      else own[i] = shared[at];
    }
  }
}

/**
 * Splits rows into an array for each column.
 * @param {Uint8Array} rows
 * @param {ArrayType[]} kinds
 */
function split(rows, kinds) {
  const { offsets, size } = layOut(kinds);
  const columns = kinds.map((Kind) => new Kind(rows.length / size));
  columns.forEach((column, i) => moveColumn(column, rows, offsets[i], size, false));
  return columns;
}

/**
 * Returns the columns as typed arrays of one length.
 * @param {Record<string, Column>} columns
 */
function asTypedArrays(columns) {
  const given = Object.entries(columns);
  const lengths = given.flatMap(([, column]) => (typeof column === "object" ? [column?.length] : []));
  if (new Set(lengths).size !== 1 || lengths[0] === undefined) {
    const found = given.map(([name, column]) => `${name} ${Object(column).length ?? typeof column}`);
    throw new RangeError(`the columns must be arrays of one length, or single numbers: ${found.join(", ")}`);
  }
  return given.map(([name, column]) => {
    if (ArrayBuffer.isView(column)) return column;
    const items = Array.isArray(column) ? column : [column];
    if (items.some((item) => typeof item !== "number" && typeof item !== "boolean" && item !== null)) {
      throw new TypeError(`${name} must hold numbers; for bigints, pass a BigInt64Array`);
    }
    return Array.isArray(column)
      ? Float64Array.from(column, (item) => Number(item ?? NaN))
      : new Float64Array(lengths[0]).fill(Number(column));
  });
}

/** @param {TypedArray} array */
const kindOf = (array) => ({ name: array.constructor.name, BYTES_PER_ELEMENT: array.BYTES_PER_ELEMENT });

/** @type {typeof import("./index").packed} */
function packed(columns) {
  const arrays = asTypedArrays(columns);
  const { types, offsets, size } = layOut(arrays.map(kindOf));
  const rows = new Uint8Array(arrays[0].length * size);
  arrays.forEach((array, i) => moveColumn(array, rows, offsets[i], size, true));
  return [rows, types];
}

/**
 * Returns the two arguments of ecs_unpack for each column in turn, without copying a typed array.
 * @param {Record<string, Column>} columns
 */
function packEach(columns) {
  return asTypedArrays(columns).flatMap((array) => [
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength),
    layOut([kindOf(array)]).types,
  ]);
}

module.exports = { arrayTypes, layOut, packEach, packed, split, viewAs };
