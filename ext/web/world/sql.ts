// Writing SQL, and reading its results.
import type { Cell, Result } from "../../wasm/reply.ts";

export const identifier = (name: string) => `"${name.replaceAll('"', '""')}"`;
export const literal = (text: string) => `'${text.replaceAll("'", "''")}'`;

export function numberOf(cell: Cell | undefined): number {
  return typeof cell === "object" && cell && "number" in cell ? Number(cell.number) : Number(cell ?? 0);
}

/** Gives the rows as objects. The caller vouches for their type. */
export function records<T>(result: Result | undefined): T[] {
  return (result?.rows ?? []).map((row) => Object.fromEntries(row.map((cell, i) => [result?.columns[i], cell])) as T);
}

/** The fewest digits that give the same FLOAT32. */
function shortFloat(value: number): string {
  let digits = 1;
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return String(Number(value.toPrecision(digits)));
}

/** `type` is that of the field which the value is from, if that is known. */
export function textOf(cell: Cell, type?: string): string {
  if (cell === null) return "NULL";
  if (typeof cell !== "object") return String(cell);
  if ("hex" in cell) return `x'${cell.hex}${cell.hex.length < 2 * cell.size ? "…" : "'"}`;
  return type === "FLOAT32" ? shortFloat(Number(cell.number)) : cell.number;
}

export const withCommas = (count: number) => count.toLocaleString("en");

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${withCommas(count)} ${count === 1 ? one : many}`;

export function duration(seconds: number): string {
  if (seconds >= 1) return `${seconds.toFixed(2)} s`;
  return seconds >= 1e-3 ? `${(seconds * 1e3).toFixed(2)} ms` : `${(seconds * 1e6).toFixed(1)} µs`;
}
