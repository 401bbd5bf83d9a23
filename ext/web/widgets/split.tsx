import type { ComponentChildren, TargetedPointerEvent } from "preact";
import { useState } from "preact/hooks";

/** Two panes, one above the other, with a bar between them to drag or to move by the arrow keys. */
export function Split({ upper, lower }: { upper: ComponentChildren; lower: ComponentChildren }) {
  const [percent, setPercent] = useState(56);
  const moveTo = (wanted: number) => setPercent(Math.round(Math.min(Math.max(wanted, 15), 85)));
  const drag = (event: TargetedPointerEvent<HTMLElement>) => {
    const box = event.currentTarget.parentElement?.getBoundingClientRect();
    if (box && event.currentTarget.hasPointerCapture(event.pointerId))
      moveTo((100 * (event.clientY - box.top)) / box.height);
  };
  return (
    <main class="split" style={{ gridTemplateRows: `minmax(0, ${percent}fr) auto minmax(0, ${100 - percent}fr)` }}>
      {upper}
      <div
        role="separator"
        aria-label="Height of the world"
        aria-valuenow={percent}
        tabIndex={0}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onKeyDown={(event) => moveTo(percent + ({ ArrowUp: -5, ArrowDown: 5 }[event.key] ?? 0))}
      />
      {lower}
    </main>
  );
}
