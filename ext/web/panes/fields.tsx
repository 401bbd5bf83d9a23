// One row of a table, with fields to edit while the world goes on.
import type { ComponentChildren, TargetedKeyboardEvent } from "preact";
import { useState } from "preact/hooks";
import type { Cell } from "../../wasm/reply.ts";
import { Failure } from "../widgets/feedback.tsx";
import { messageOf, perform, run } from "../world/client.ts";
import type { Field, Table } from "../world/schema.ts";
import { identifier, literal, textOf } from "../world/sql.ts";

/** A row, with the condition that finds it. */
export interface RowOf {
  table: Table;
  where: string;
}

export const sqlForRow = ({ table, where }: RowOf) =>
  `SELECT ${[...table.fields.map((field) => identifier(field.name)), "1"].join(", ")} FROM ${identifier(table.name)} WHERE ${where}`;

/** The world converts text to a number, and says why if it can't. */
function sqlForTyped(field: Field, typed: string): string {
  if (field.type === "TEXT") return literal(typed);
  const text = typed.trim();
  if (/^(null)?$/i.test(text)) return "NULL";
  if (!/^(BLOB|BYTES)/.test(field.type)) return literal(text);
  const hex = /^(?:x')?((?:[0-9a-f]{2})*)'?$/i.exec(text)?.[1];
  if (hex === undefined) throw new Error("write the bytes in hexadecimal, as in x'00ff'");
  return `x'${hex}'`;
}

interface InputProps {
  row: RowOf;
  field: Field;
  cell: Cell;
  onFailure(message?: string): void;
}

/** It follows the world, except while it has the focus. Enter stores, and Escape gives up. */
function FieldInput({ row, field, cell, onFailure }: InputProps) {
  const [held, setHeld] = useState<{ text: string; isEdited: boolean }>();
  const label = `${row.table.name}.${field.name}`;
  const current = cell === null ? "" : textOf(cell, field.type);

  const store = async (value: () => string) => {
    try {
      const sql = `UPDATE ${identifier(row.table.name)} SET ${identifier(field.name)} = ${value()} WHERE ${row.where}`;
      await perform(`Setting ${label}`, () => run(sql));
      setHeld(undefined);
      onFailure();
    } catch (error) {
      onFailure(messageOf(error));
    }
  };
  const storeTyped = () => (held?.isEdited ? void store(() => sqlForTyped(field, held.text)) : setHeld(undefined));
  const onKeyDown = (event: TargetedKeyboardEvent<HTMLTextAreaElement>) => {
    if (event.key === "Escape") {
      setHeld(undefined);
      onFailure();
    } else if (event.key === "Enter" && !(event.shiftKey && field.type === "TEXT") && !event.isComposing) {
      event.preventDefault();
      storeTyped();
    }
  };

  if (field.type === "BOOL")
    return (
      <input
        type="checkbox"
        aria-label={label}
        checked={Boolean(cell)}
        onChange={() => void store(() => (cell ? "0" : "1"))}
      />
    );
  return (
    <textarea
      rows={Math.min((held?.text ?? current).split("\n").length, 4)}
      wrap="off"
      spellcheck={false}
      aria-label={label}
      placeholder={cell === null ? "NULL" : ""}
      value={held?.text ?? current}
      onFocus={() => setHeld(held ?? { text: current, isEdited: false })}
      onInput={(event) => setHeld({ text: event.currentTarget.value, isEdited: true })}
      onKeyDown={onKeyDown}
      onBlur={storeTyped}
    />
  );
}

interface Props {
  row: RowOf;
  cells: Cell[];
  /** Shown beside the table's name, or with a field's name beside that field. */
  beside?: (field?: string) => ComponentChildren;
}

export function Fields({ row, cells, beside }: Props) {
  const [failure, setFailure] = useState<string>();
  return (
    <section class="fields" aria-label={row.table.name}>
      <header>
        <h3>{row.table.name}</h3>
        {beside?.()}
      </header>
      {row.table.fields.map((field, i) => (
        <div key={field.name} class="field">
          <span title={`${field.name} ${field.type}`}>{field.name}</span>
          <FieldInput row={row} field={field} cell={cells[i] ?? null} onFailure={setFailure} />
          {beside?.(field.name)}
        </div>
      ))}
      <Failure message={failure} />
    </section>
  );
}
