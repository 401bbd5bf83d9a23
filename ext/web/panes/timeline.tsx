import { useRef, useState } from "preact/hooks";
import {
  currentTick,
  isInThePast,
  setPaused,
  setRecordsAll,
  status,
  step,
  travelBack,
  travelForward,
} from "../world/playback.ts";
import { isPaused } from "../world/polling.ts";
import { counted, numberOf, withCommas } from "../world/sql.ts";

/** A drag makes more events than there is time for, so only the latest waits its turn. */
function useJourney(): [number | undefined, (from: number, to: number) => void] {
  const [goal, setGoal] = useState<number>();
  const pending = useRef<{ next?: () => Promise<void>; isTravelling: boolean }>({ isTravelling: false }).current;
  const travel = async () => {
    pending.isTravelling = true;
    for (let next; (next = pending.next);) {
      pending.next = undefined;
      await next();
    }
    pending.isTravelling = false;
  };
  // The goal is shown until the status has caught up with the journey.
  const seen = useRef(status.value);
  if (seen.current !== status.value && !pending.isTravelling && goal !== undefined) setGoal(undefined);
  seen.current = status.value;
  return [
    goal,
    (from, to) => {
      setGoal(to);
      pending.next = () => (to > from ? travelForward(to) : travelBack(to));
      if (!pending.isTravelling) void travel();
    },
  ];
}

export function Timeline() {
  const [goal, travelTo] = useJourney();
  const now = status.value;
  const tick = currentTick.value;
  const oldest = now?.oldest ?? tick;
  const shown = goal ?? tick;
  return (
    <div class={`timeline bar ${isInThePast.value ? "past" : ""}`} role="group" aria-label="Time">
      <button class="primary toggle" disabled={!now} onClick={() => void setPaused(!isPaused.value)}>
        {isPaused.value ? "Resume" : "Pause"}
      </button>
      <button aria-disabled={tick <= oldest} onClick={() => tick > oldest && void travelBack(tick - 1)}>
        Back
      </button>
      <button disabled={!now} onClick={() => void step()}>
        Step
      </button>
      <input
        class="grows"
        type="range"
        aria-label="Recent ticks"
        min={oldest}
        max={Math.max(now?.newest ?? tick, tick)}
        value={shown}
        onPointerDown={() => !isPaused.value && void setPaused(true)}
        onInput={(event) => travelTo(shown, event.currentTarget.valueAsNumber)}
      />
      <label
        title={`${counted(now?.kept ?? 0, "recent tick")} kept. Without this, ticks are left out when recording them would slow the game.`}
      >
        <input
          type="checkbox"
          checked={Boolean(now?.records_all)}
          onChange={(event) => void setRecordsAll(event.currentTarget.checked)}
        />{" "}
        Every tick
      </label>
      <span class="clock">
        Tick <b data-testid="tick">{withCommas(tick)}</b>
        <span class="quiet">
          {isInThePast.value
            ? ` of ${withCommas(now?.newest ?? tick)} · resuming drops the later ticks`
            : ` · ${numberOf(now?.time).toFixed(1)} s · ${counted(now?.entities ?? 0, "entity", "entities")}`}
        </span>
      </span>
    </div>
  );
}
