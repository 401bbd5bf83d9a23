import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { schema } from "../world/schema.ts";
import { sqlLanguage } from "./completion.ts";
import type { Fault } from "./faults.ts";

interface Props {
  label: string;
  text: string;
  hint?: string;
  fault?: Fault;
  onChange(text: string): void;
  /** By CodeMirror's names for keys, such as "Mod-Enter". Their set must not change. */
  commands: Record<string, () => void>;
}

const language = new Compartment();

function createView(parent: HTMLElement, latest: { current: Props }): EditorView {
  const { label, text, hint, commands } = latest.current;
  const bindings = Object.keys(commands).map((key) => ({
    key,
    run: () => (latest.current.commands[key]?.(), true),
  }));
  return new EditorView({
    parent,
    doc: text,
    extensions: [
      keymap.of([...bindings, { key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
      language.of([]),
      history(),
      lineNumbers(),
      bracketMatching(),
      autocompletion(),
      syntaxHighlighting(classHighlighter),
      placeholder(hint ?? ""),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged && update.transactions.some((change) => !change.isUserEvent("set")))
          latest.current.onChange(update.state.doc.toString());
      }),
    ],
  });
}

/** A SQL editor. Tab leaves it, unless there is a completion to accept. */
export function Editor(props: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    if (parent.current) view.current = createView(parent.current, latest);
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const state = view.current?.state;
    const text = state?.toText(props.text);
    if (state && text && !text.eq(state.doc))
      view.current?.dispatch({
        changes: { from: 0, to: state.doc.length, insert: text },
        selection: { anchor: view.current.hasFocus ? text.length : 0 },
        userEvent: "set",
      });
  }, [props.text]);

  useEffect(
    () => view.current?.dispatch({ effects: language.reconfigure(sqlLanguage(schema.value ?? [])) }),
    [schema.value],
  );

  useEffect(() => {
    const shown = view.current;
    const { fault } = props;
    if (!shown) return;
    const within = (place: number) => Math.min(place, shown.state.doc.length);
    const marks = fault
      ? [{ message: fault.message, from: within(fault.from), to: within(fault.to), severity: "error" as const }]
      : [];
    shown.dispatch(setDiagnostics(shown.state, marks), {
      effects: marks.map((mark) => EditorView.scrollIntoView(mark.from, { y: "center" })),
    });
  }, [props.fault]);

  return <div class="editor" ref={parent} />;
}
