// Which game the playground runs, its rules, and the link that carries them.
import { batch, signal } from "@preact/signals";
import { forgetSystemDrafts } from "../panes/systems.tsx";
import { type Fault, faultIn } from "../widgets/faults.ts";
import { notice, perform, run } from "../world/client.ts";
import { forgetSchema } from "../world/schema.ts";
import { selection, sqlToStopWatching } from "../world/selection.ts";
import { counted, literal, numberOf } from "../world/sql.ts";
import { startWorld } from "./engine.ts";
import { type Example, examples } from "./examples.ts";

/** Where the world came from. With neither member, it is SQL from a link. */
export const origin = signal<{ example?: Example; fileName?: string }>({});
export const worldCount = signal(0);
export const rules = signal("");
export const outcome = signal<{ fault?: Fault; report?: string }>({});

/** The rules as the user left them, by example, so that a look at another loses no edit. */
const editedRules = new Map<Example | undefined, string>();

export function editRules(text: string): void {
  editedRules.set(origin.peek().example, text);
  rules.value = text;
  outcome.value = {};
}

function noteNewWorld(): void {
  sqlToStopWatching();
  forgetSystemDrafts();
  batch(() => {
    notice.value = selection.value = undefined;
    outcome.value = {};
    forgetSchema();
    worldCount.value++;
  });
}

/** Gives whether it succeeded. */
export async function restart(): Promise<boolean> {
  const { example } = origin.peek();
  const text = rules.peek();
  try {
    await perform("Starting the world", async () => {
      await startWorld(`${text}\n;${example?.level ?? ""}`, example?.ticksPerSecond);
      noteNewWorld();
    });
    return true;
  } catch (error) {
    outcome.value = { fault: faultIn(text, error, true) };
    return false;
  }
}

export async function applyRules(): Promise<void> {
  const text = rules.peek();
  try {
    const [result] = await perform("Applying the rules", () =>
      run(`SELECT ecs_define(${literal(text)}, 'drop_unknown')`),
    );
    outcome.value = { report: `${counted(numberOf(result?.rows[0]?.[0]), "definition")} changed` };
  } catch (error) {
    outcome.value = { fault: faultIn(text, error, false) };
  }
}

/** Starts what the address names: an example, SQL of its own, or an example with other rules. */
export async function openLink(): Promise<void> {
  const link = new URLSearchParams(location.hash.slice(1));
  const [id, sql] = [link.get("example"), link.get("sql")?.replaceAll("\r\n", "\n")];
  const named = examples.find((example) => example.id === id?.toLowerCase());
  const example = named ?? (sql === undefined ? examples[0] : undefined);
  batch(() => {
    origin.value = { example };
    rules.value = sql ?? editedRules.get(example) ?? example?.rules ?? "";
  });
  if (!(await restart())) notice.value = `The world did not start: ${outcome.peek().fault?.message}`;
  else if (id !== null && !named) notice.value = `There is no example called ${id}.`;
}

export function chooseExample(id: string): void {
  history.pushState(null, "", `#${new URLSearchParams({ example: id })}`);
  void openLink();
}

/** The SQL is in the fragment, which a browser never sends to the server. */
export async function copyLink(): Promise<void> {
  const { example } = origin.peek();
  history.replaceState(
    null,
    "",
    `#${new URLSearchParams({ ...(example && { example: example.id }), sql: rules.peek() })}`,
  );
  try {
    await navigator.clipboard.writeText(location.href);
    outcome.value = { report: "The link is copied" };
  } catch {
    outcome.value = { report: "The link is in the address bar" };
  }
}

export function noteLoaded(file: File): void {
  history.replaceState(null, "", location.pathname);
  origin.value = { fileName: file.name };
  noteNewWorld();
}
