// The page that both the inspector and the playground show.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Console } from "./panes/console.tsx";
import { Details } from "./panes/details.tsx";
import { Differences } from "./panes/differences.tsx";
import { Entities } from "./panes/entities.tsx";
import { Systems } from "./panes/systems.tsx";
import { Tables } from "./panes/tables.tsx";
import { Timeline } from "./panes/timeline.tsx";
import "./style.css";
import { View, type ViewOptions } from "./view/view.tsx";
import { Split } from "./widgets/split.tsx";
import { type Tab, Tabs } from "./widgets/tabs.tsx";
import { type Backend, backend, connect, notice, slowRequests, tasks } from "./world/client.ts";
import { followStatus, outage, status } from "./world/playback.ts";
import { followSchema } from "./world/schema.ts";
import { followSelection } from "./world/selection.ts";
import { download, upload } from "./world/snapshots.ts";

export function follow(given: Backend): void {
  connect(given);
  followStatus();
  followSchema();
  followSelection();
}

const TABS: Tab[] = [
  { name: "Console", render: () => <Console /> },
  { name: "Systems", render: () => <Systems /> },
  { name: "Tables", render: () => <Tables /> },
  { name: "Differences", render: () => <Differences /> },
];

function Progress() {
  const label = tasks.value[0]?.label ?? (slowRequests.value ? "Waiting for the world" : undefined);
  return (
    <span class="progress grows" role="status">
      {label && (
        <span class="late">
          <span class="spinner" /> {label}…
        </span>
      )}
      {backend.stop && slowRequests.value > 0 && (
        <button class="danger" title="Escape" onClick={() => backend.stop?.()}>
          Stop
        </button>
      )}
    </span>
  );
}

function Alerts() {
  const reason = status.value?.reason;
  return (
    <div class="alerts">
      {outage.value && <p role="alert">{outage.value}</p>}
      {reason && <p role="alert">The world has paused: {reason}</p>}
      {notice.value && (
        <p role="alert">
          <span class="grows">{notice.value}</span>
          <button onClick={() => (notice.value = undefined)}>Dismiss</button>
        </p>
      )}
    </div>
  );
}

function ThemePicker() {
  return (
    <select
      aria-label="Theme"
      onChange={(event) => (document.documentElement.style.colorScheme = event.currentTarget.value)}
    >
      <option value="light dark">Auto</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

function SnapshotButtons({ onLoaded }: Pick<Props, "onLoaded">) {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <button title="Save the world as a snapshot" onClick={() => void download()}>
        Download
      </button>
      <button
        title="Replace the world with a snapshot. You can also drop one on the page."
        onClick={() => chooser.current?.click()}
      >
        Upload
      </button>
      <input
        ref={chooser}
        type="file"
        hidden
        onChange={({ currentTarget }) => {
          const file = currentTarget.files?.[0];
          if (file) void upload(file, onLoaded).then(() => (currentTarget.value = ""));
        }}
      />
    </>
  );
}

/** Listens before the editor does, which would take a dropped file for text. */
function useWindowEvents(onLoaded: Props["onLoaded"]): void {
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const drop = (event: DragEvent) => {
      const file = event.dataTransfer?.files[0];
      if (!file) return;
      event.preventDefault();
      event.stopPropagation();
      void upload(file, onLoaded);
    };
    addEventListener(
      "dragover",
      (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
      options,
    );
    addEventListener("drop", drop, options);
    addEventListener("keydown", (event) => event.key === "Escape" && slowRequests.peek() && backend.stop?.(), options);
    return () => listening.abort();
  }, [onLoaded]);
}

interface Props {
  title: string;
  /** Shown after the title. */
  children?: ComponentChildren;
  firstTab?: Tab;
  view?: ViewOptions;
  /** Changes when the world is another one, which the panes then start afresh on. */
  worldKey?: number;
  onLoaded?(file: File): void;
}

export function Page({ title, children, firstTab, view, worldKey, onLoaded }: Props) {
  const [tab, setTab] = useState("");
  useWindowEvents(onLoaded);
  return (
    <>
      <header class="top bar">
        <h1>
          sqlite-ecs <span class="quiet">{title}</span>
        </h1>
        {children}
        <Progress />
        <SnapshotButtons onLoaded={onLoaded} />
        <ThemePicker />
      </header>
      <Timeline />
      <Alerts />
      <div class="panes" key={worldKey}>
        <Entities />
        <Split
          upper={<View {...view} />}
          lower={<Tabs tabs={firstTab ? [firstTab, ...TABS] : TABS} chosen={tab} onChoose={setTab} />}
        />
        <Details />
      </div>
    </>
  );
}
