// The page on a world of its own, which runs as WebAssembly in a worker.
import { render } from "preact";
import { follow, Page } from "../page.tsx";
import { Editor } from "../widgets/editor.tsx";
import { Failure } from "../widgets/feedback.tsx";
import { playground } from "./engine.ts";
import { examples } from "./examples.ts";
import {
  applyRules,
  chooseExample,
  copyLink,
  editRules,
  noteLoaded,
  openLink,
  origin,
  outcome,
  restart,
  rules,
  worldCount,
} from "./game.ts";

const apply = () => void applyRules();

function Rules() {
  const { fault, report } = outcome.value;
  return (
    <div class="stack">
      <Editor
        label="Rules"
        text={rules.value}
        fault={fault}
        onChange={editRules}
        commands={{ "Mod-Enter": apply, "Mod-s": apply }}
      />
      <Failure message={fault?.message} />
      <div class="bar">
        <button class="primary" title="Ctrl+Enter. The world keeps its entities." onClick={apply}>
          Apply
        </button>
        <button title="Run the text in a new world" onClick={() => void restart()}>
          Restart
        </button>
        <button onClick={() => void copyLink()}>Copy link</button>
        <span class="quiet" role="status">
          {report}
        </span>
      </div>
    </div>
  );
}

const rulesTab = { name: "Rules", render: () => <Rules /> };

function Playground() {
  const { example, fileName } = origin.value;
  return (
    <Page
      title="playground"
      firstTab={fileName === undefined ? rulesTab : undefined}
      view={example?.view}
      worldKey={worldCount.value}
      onLoaded={noteLoaded}
    >
      <select
        aria-label="Example"
        value={example?.id ?? ""}
        onChange={(event) => chooseExample(event.currentTarget.value)}
      >
        {!example && <option value="">{fileName ?? "From a link"}</option>}
        {examples.map(({ id, name }) => (
          <option value={id}>{name}</option>
        ))}
      </select>
    </Page>
  );
}

follow(playground);
addEventListener("hashchange", () => void openLink());
void openLink();
document.getElementById("loading")?.remove();
render(<Playground />, document.body);
