import type { ComponentChildren } from "preact";

export interface Tab {
  name: string;
  render(): ComponentChildren;
}

interface Props {
  tabs: Tab[];
  chosen: string;
  onChoose(name: string): void;
}

export function Tabs({ tabs, chosen, onChoose }: Props) {
  const place = Math.max(
    tabs.findIndex((tab) => tab.name === chosen),
    0,
  );
  const current = tabs[place];
  const onKeyDown = (event: KeyboardEvent) => {
    const last = tabs.length - 1;
    const next = { ArrowLeft: place ? place - 1 : last, ArrowRight: place < last ? place + 1 : 0, Home: 0, End: last }[
      event.key
    ];
    const tab = next === undefined ? undefined : tabs[next];
    if (!tab) return;
    event.preventDefault();
    onChoose(tab.name);
    document.getElementById(`tab-${tab.name}`)?.focus();
  };
  return (
    <section class="tabs">
      <div role="tablist" onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            key={tab.name}
            id={`tab-${tab.name}`}
            role="tab"
            aria-selected={tab === current}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => onChoose(tab.name)}
          >
            {tab.name}
          </button>
        ))}
      </div>
      <div key={current?.name} role="tabpanel" aria-labelledby={`tab-${current?.name}`}>
        {current?.render()}
      </div>
    </section>
  );
}
