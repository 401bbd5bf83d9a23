import { signal } from "@preact/signals";
import { type Result, resultsOf } from "../../wasm/reply.ts";
import { Editor } from "../widgets/editor.tsx";
import { type Fault, faultIn } from "../widgets/faults.ts";
import { Failure, Waiting } from "../widgets/feedback.tsx";
import { Rows } from "../widgets/value.tsx";
import { perform, request } from "../world/client.ts";
import { counted, duration, withCommas } from "../world/sql.ts";

const HISTORY_KEY = "sqlite-ecs console history";
const MAX_HISTORY = 100;

/** A browser may refuse storage, and the history then lasts only as long as the page. */
function readHistory(): string[] {
  try {
    return (JSON.parse(localStorage.getItem(HISTORY_KEY) ?? "[]") as unknown[]).map(String);
  } catch {
    return [];
  }
}

/** The newest first. */
const history = signal(readHistory());
const text = signal("");
const outcome = signal<"running" | { results: Result[]; seconds: number } | { fault: Fault }>();

/** The place in the history that the editor shows, or -1 for the draft. */
let recalled = -1;
let draft = "";

function remember(sql: string): void {
  history.value = [sql, ...history.peek().filter((other) => other !== sql)].slice(0, MAX_HISTORY);
  recalled = 0;
  draft = "";
  try {
    localStorage.setItem(HISTORY_KEY, JSON.stringify(history.peek()));
  } catch {
    // See readHistory.
  }
}

function forgetFault(): void {
  const last = outcome.peek();
  if (typeof last === "object" && "fault" in last) outcome.value = undefined;
}

function recall(place: number): void {
  if (place < -1 || place >= history.peek().length) return;
  if (recalled < 0) draft = text.peek();
  recalled = place;
  text.value = history.peek()[place] ?? draft;
  forgetFault();
}

function edit(typed: string): void {
  text.value = typed;
  recalled = -1;
  forgetFault();
}

async function runText(): Promise<void> {
  const sql = text.peek();
  if (!sql.trim() || outcome.peek() === "running") return;
  remember(sql);
  outcome.value = "running";
  try {
    const reply = await perform("Running the SQL", () => request("rows", sql));
    outcome.value = { results: resultsOf(reply), seconds: reply.seconds };
  } catch (error) {
    outcome.value = { fault: faultIn(sql, error, true) };
  }
}

function summaryOf({ columns, rows, count, changes }: Result): string {
  if (!columns.length) return changes ? `${counted(changes, "row")} changed` : "Done";
  return (
    counted(count, "row") + (rows.length < count ? `, of which these are the first ${withCommas(rows.length)}` : "")
  );
}

function Outcome() {
  const last = outcome.value;
  if (!last) return <p class="quiet">Each run is one transaction: if a statement fails, none has happened.</p>;
  if (last === "running") return <Waiting label="Running" />;
  if ("fault" in last) return <Failure message={last.fault.message} />;
  return (
    <>
      {last.results.map((result) => (
        <>
          <p class="quiet">{summaryOf(result)}</p>
          {result.rows.length > 0 && <Rows result={result} label="Result" />}
        </>
      ))}
      <p class="quiet">Took {duration(last.seconds)}</p>
    </>
  );
}

const commands = {
  "Mod-Enter": () => void runText(),
  "Alt-ArrowUp": () => recall(recalled + 1),
  "Alt-ArrowDown": () => recall(recalled - 1),
};

export function Console() {
  const last = outcome.value;
  return (
    <div class="columns">
      <div class="stack">
        <Editor
          label="SQL"
          text={text.value}
          hint="SELECT name, kind, rows FROM ecs_components"
          fault={typeof last === "object" && "fault" in last ? last.fault : undefined}
          onChange={edit}
          commands={commands}
        />
        <div class="bar">
          <button class="primary" title="Ctrl+Enter" onClick={commands["Mod-Enter"]}>
            Run
          </button>
          <select
            aria-label="History"
            title="Alt+Up and Alt+Down"
            value=""
            onChange={(event) => recall(Number(event.currentTarget.value))}
          >
            <option value="" disabled>
              History
            </option>
            {history.value.map((sql, place) => (
              <option value={place}>{sql.slice(0, 80)}</option>
            ))}
          </select>
          <span class="quiet">Ctrl+Enter runs</span>
        </div>
      </div>
      <div class="scrolls" role="region" aria-label="Results" tabIndex={0}>
        <Outcome />
      </div>
    </div>
  );
}
