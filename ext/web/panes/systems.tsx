import { signal } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import type { Cell } from "../../wasm/reply.ts";
import { Editor } from "../widgets/editor.tsx";
import { type Fault, faultIn } from "../widgets/faults.ts";
import { Failure, Pending } from "../widgets/feedback.tsx";
import { attempt, perform, run } from "../world/client.ts";
import { useLive } from "../world/polling.ts";
import { counted, duration, literal, numberOf, records } from "../world/sql.ts";

interface Profile {
  engine: string | null;
  runs: number;
  seconds: Cell;
}

interface System extends Profile {
  name: string;
  phase: string;
  enabled: number;
}

interface Statement extends Profile {
  statement: string | null;
  rows: number;
  max_seconds: Cell;
  fallbacks: number;
}

const SYSTEMS = `SELECT s.name, phase, enabled, engine, runs, seconds
  FROM ecs_systems s JOIN ecs_phases p ON p.name = phase ORDER BY p.priority, p.rowid, s.priority, s.rowid`;

const PACE = { seconds: 0.5, part: 0.04 };

const chosen = signal<string>();
/** Edits that are not saved yet, by the system's name. They outlast a look at another one. */
const drafts = signal<ReadonlyMap<string, string>>(new Map());

function setDraft(name: string, text?: string): void {
  const changed = new Map(drafts.peek());
  if (text === undefined) changed.delete(name);
  else changed.set(name, text);
  drafts.value = changed;
}

export function forgetSystemDrafts(): void {
  drafts.value = new Map();
}

const DECAY = 0.75;

/** Turns the world's totals into the mean time of a run, with the latest runs counting the most. */
function useRecentMeans(): (key: string, profile: Profile) => string {
  const seen = useRef(new Map<string, { runs: number; seconds: number; weight: number; weighted: number }>()).current;
  return (key, { runs, seconds: total }) => {
    const seconds = numberOf(total);
    let last = seen.get(key);
    if (!last || runs < last.runs) last = { runs: 0, seconds: 0, weight: 0, weighted: 0 };
    if (runs > last.runs) {
      const mean = (seconds - last.seconds) / (runs - last.runs);
      last = { runs, seconds, weight: last.weight * DECAY + 1, weighted: last.weighted * DECAY + mean };
    }
    seen.set(key, last);
    return runs ? duration(last.weighted / last.weight) : "not run";
  };
}

function Engine({ name }: { name: string | null }) {
  return (
    <span class="engine" data-engine={name ?? "broken"}>
      {name ?? "broken"}
    </span>
  );
}

function Statements({ system }: { system: string }) {
  const meanTime = useRecentMeans();
  const live = useLive(
    `SELECT * FROM ecs_profile WHERE system = ${literal(system)}; SELECT detail FROM ecs_explain(${literal(system)})`,
    ([profiles, plans]) =>
      records<Statement>(profiles).map((row, i) => ({ ...row, plan: plans?.rows[i]?.[0] as string })),
    PACE,
  );
  return (
    <div class="scrolls statements" role="region" aria-label="Statements" tabIndex={0}>
      <Pending live={live} />
      {live.value?.map((row, i) => (
        <article>
          <p>
            <Engine name={row.engine} /> <b>{meanTime(String(i), row)}</b>{" "}
            <span class="quiet">
              at most {duration(numberOf(row.max_seconds))} · {counted(row.runs, "run")} · {counted(row.rows, "row")}
              {row.fallbacks > 0 && ` · ${counted(row.fallbacks, "run")} handed back to SQLite`}
            </span>
          </p>
          <code title={row.statement ?? ""}>{row.statement}</code>
          <pre>{row.plan}</pre>
        </article>
      ))}
    </div>
  );
}

/** Its step is its own interval, or else the world's mean. */
const sqlToRun = (name: string) =>
  `SELECT ecs_run(name, coalesce(interval, time / tick, 1.0 / 60)) FROM ecs_systems, ecs_world WHERE name = ${literal(name)}`;

function Source({ name }: { name: string }) {
  const [outcome, setOutcome] = useState<{ fault?: Fault; report?: string }>({});
  const live = useLive(
    `SELECT sql FROM ecs_systems WHERE name = ${literal(name)}`,
    ([result]) => (result?.rows[0]?.[0] ?? null) as string | null,
    PACE,
  );
  const draft = drafts.value.get(name);
  const text = draft ?? live.value ?? "";
  const isEdited = draft !== undefined && draft !== live.value;

  const tryTo = (label: string, sql: string, report: (value: Cell | undefined) => string) =>
    perform(label, () => run(sql)).then(
      ([result]) => setOutcome({ report: report(result?.rows[0]?.[0]) }),
      (error: unknown) => setOutcome({ fault: faultIn(text, error, false) }),
    );
  const save = () =>
    void tryTo(
      "Saving the system",
      `UPDATE ecs_systems SET sql = ${literal(text)} WHERE name = ${literal(name)}`,
      () => "Saved",
    );
  const runOnce = () =>
    void tryTo("Running the system", sqlToRun(name), (rows) => `${counted(numberOf(rows), "row")} changed`);
  const edit = (typed?: string) => {
    setDraft(name, typed);
    setOutcome({});
  };
  // A draft stays until the world shows it as saved, so that the editor never goes back.
  if (draft !== undefined && !isEdited) queueMicrotask(() => setDraft(name));

  return (
    <div class="stack">
      <Pending live={live} />
      {live.value === null && <p class="quiet grows">This system is written in C.</p>}
      {typeof live.value === "string" && (
        <Editor
          label={`SQL of ${name}`}
          text={text}
          fault={outcome.fault}
          onChange={edit}
          commands={{ "Mod-Enter": save, "Mod-s": save }}
        />
      )}
      <Failure message={outcome.fault?.message} />
      <div class="bar">
        <button class="primary" title="Ctrl+Enter" disabled={!isEdited} onClick={save}>
          Save
        </button>
        <button disabled={!isEdited} onClick={() => edit()}>
          Revert
        </button>
        <button onClick={runOnce}>Run once</button>
        <span class="quiet" role="status">
          {outcome.report}
        </span>
      </div>
    </div>
  );
}

const setEnabled = (name: string, enabled: boolean) =>
  attempt(
    `${enabled ? "Enabling" : "Disabling"} ${name}`,
    `UPDATE ecs_systems SET enabled = ${Number(enabled)} WHERE name = ${literal(name)}`,
  );

export function Systems() {
  const meanTime = useRecentMeans();
  const live = useLive(SYSTEMS, ([result]) => records<System>(result), PACE);
  const current = live.value?.find((system) => system.name === chosen.value) ?? live.value?.[0];
  if (!current) return live.value ? <p class="quiet">The world has no systems.</p> : <Pending live={live} />;
  return (
    <div class="systems">
      <ul class="scrolls" aria-label="Systems">
        {live.value?.map((system) => (
          <li key={system.name} class={system === current ? "chosen" : ""}>
            <input
              type="checkbox"
              aria-label={`${system.name} is enabled`}
              checked={Boolean(system.enabled)}
              onChange={(event) => void setEnabled(system.name, event.currentTarget.checked)}
            />
            <button
              class="plain"
              title={`Phase: ${system.phase}`}
              aria-current={system === current}
              onClick={() => (chosen.value = system.name)}
            >
              {system.name}
            </button>
            <Engine name={system.engine} />
            <span class="quiet time">{meanTime(system.name, system)}</span>
          </li>
        ))}
      </ul>
      <div class="columns" key={current.name}>
        <Source name={current.name} />
        <Statements system={current.name} />
      </div>
    </div>
  );
}
