import type { Cell, Result } from "../../wasm/reply.ts";
import { selectEntity } from "../world/selection.ts";
import { textOf } from "../world/sql.ts";

const MAX_SHOWN_CHARACTERS = 400;

/** One value. An entity's id is a button that selects it. */
export function Value({ cell, type }: { cell: Cell; type?: string }) {
  if (type === "ENTITY" && typeof cell === "number")
    return (
      <button class="link" onClick={() => selectEntity(cell)}>
        {cell}
      </button>
    );
  const text = textOf(cell, type);
  const kind = cell === null ? "null" : typeof cell === "string" ? "text" : "number";
  return (
    <span class={`value ${kind}`}>
      {text.length > MAX_SHOWN_CHARACTERS ? `${text.slice(0, MAX_SHOWN_CHARACTERS)}…` : text}
    </span>
  );
}

interface RowsProps {
  result: Pick<Result, "columns" | "rows">;
  label: string;
  typeOf?: (column: string, row: Cell[]) => string | undefined;
}

const typeByName = (column: string) => (column === "entity" ? "ENTITY" : undefined);

export function Rows({ result, label, typeOf = typeByName }: RowsProps) {
  return (
    <table class="rows" aria-label={label}>
      <thead>
        <tr>
          {result.columns.map((column) => (
            <th scope="col">{column}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {result.rows.map((row) => (
          <tr>
            {row.map((cell, i) => (
              <td>
                <Value cell={cell} type={typeOf(result.columns[i] ?? "", row)} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
