// SQL for the editor, with the world's tables, columns and functions to complete.
import type { Completion, CompletionContext } from "@codemirror/autocomplete";
import { sql, SQLite, type SQLNamespace } from "@codemirror/lang-sql";
import type { Extension } from "@codemirror/state";
import { run } from "../world/client.ts";
import { columnsOf, entitiesTable, type Table } from "../world/schema.ts";
import { identifier, records } from "../world/sql.ts";

interface Help {
  name: string;
  usage: string;
  summary: string;
}

let help: Completion[] | undefined;

async function builtIns(): Promise<Completion[]> {
  help ??= records<Help>((await run("SELECT name, usage, summary FROM ecs_help"))[0]).map((entry) => ({
    label: entry.name,
    type: "function",
    info: `${entry.usage}\n${entry.summary}`,
  }));
  return help;
}

const completionOf = (name: string, type: string, detail?: string): Completion => ({
  label: name,
  apply: /^[a-z_]\w*$/i.test(name) ? name : identifier(name),
  type,
  detail,
  boost: 1,
});

/** Completes the built-in names, and the columns of the tables that the text mentions. */
const completeWord = (tables: Table[]) => async (context: CompletionContext) => {
  const word = context.matchBefore(/\w*/);
  if (!word || (word.from === word.to && !context.explicit)) return null;
  if (context.state.sliceDoc(word.from - 1, word.from) === ".") return null;
  const text = context.state.doc.toString().toLowerCase();
  const columns = tables
    .filter((table) => text.includes(table.name.toLowerCase()))
    .flatMap((table) => columnsOf(table).map((name) => completionOf(name, "property", table.name)));
  return { from: word.from, options: [...columns, ...(await builtIns())], validFor: /^\w*$/ };
};

export function sqlLanguage(world: readonly Table[]): Extension {
  const tables = [...world, entitiesTable];
  const namespace: SQLNamespace = Object.fromEntries(
    world.map((table) => [
      table.name.replaceAll(".", "\\."),
      {
        self: completionOf(table.name, "type", table.kind),
        children: columnsOf(table).map((name) => completionOf(name, "property")),
      },
    ]),
  );
  return [
    sql({ dialect: SQLite, schema: namespace, upperCaseKeywords: true }),
    SQLite.language.data.of({ autocomplete: completeWord(tables) }),
  ];
}
