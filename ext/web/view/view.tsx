// The world, drawn from two numeric fields, from a grid, or from both.
import { useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { bytesOf } from "../../wasm/reply.ts";
import { Failure, Waiting } from "../widgets/feedback.tsx";
import { request } from "../world/client.ts";
import { poll } from "../world/polling.ts";
import { VAST_ROWS, schema, tableNamed } from "../world/schema.ts";
import { selectedEntity, selection } from "../world/selection.ts";
import { withCommas } from "../world/sql.ts";
import { Cells } from "./cells.ts";
import { type Hints, Picture } from "./picture.ts";
import { colourOf, Points } from "./points.ts";
import {
  candidates,
  completeScene,
  MAX_GRID_SIDE,
  queryForCells,
  queryForPoints,
  type Role,
  roles,
  sameField,
  type Scene,
} from "./scene.ts";

/** The keys of a game that is played in the view. */
export interface Controls {
  help: string;
  /** As in KeyboardEvent.code. */
  keys: readonly string[];
  onChange(held: ReadonlySet<string>): void;
}

export interface ViewOptions extends Hints {
  controls?: Controls;
}

const KEY_HELP = "Drag or use the arrows to pan, the wheel or + and − to zoom, and click or press Enter to select.";

function RolePicker({ role, scene, onChoose }: { role: Role; scene: Scene; onChoose(choice: Scene): void }) {
  const fields = candidates(role, scene.x);
  if (!fields.length) return null;
  return (
    <label>
      {role}{" "}
      <select
        aria-label={role === "grid" ? "Grid to draw" : `Field for ${role}`}
        value={fields.findIndex((field) => sameField(field, scene[role]))}
        onChange={(event) => onChoose({ [role]: fields[Number(event.currentTarget.value)] ?? null })}
      >
        <option value={-1}>none</option>
        {fields.map((field, i) => (
          <option value={i}>{field.join(".")}</option>
        ))}
      </select>
    </label>
  );
}

/** Follows the bytes that some SQL gives, and tells `take` if there are none. Gives any failure. */
function useFrames(sql: string | undefined, part: number, take: (bytes?: ArrayBuffer) => void): string | undefined {
  const [failure, setFailure] = useState<string>();
  useLayoutEffect(() => {
    setFailure(undefined);
    if (!sql) return take();
    const takeFrame = (bytes: ArrayBuffer) => {
      take(bytes);
      setFailure(undefined);
    };
    return poll("blob", sql, { seconds: 0, part }, (reply) => takeFrame(bytesOf(reply)), setFailure);
  }, [sql]);
  return failure;
}

function useHeldKeys(controls: Controls | undefined) {
  const held = useRef(new Set<string>()).current;
  return {
    /** Gives whether the key is the game's. */
    set(event: KeyboardEvent, isDown: boolean): boolean {
      if (!controls?.keys.includes(event.code) || (isDown && event.shiftKey)) return false;
      if (held.has(event.code) === isDown) return true;
      held[isDown ? "add" : "delete"](event.code);
      controls.onChange(held);
      return true;
    },
    releaseAll(): void {
      if (!held.size) return;
      held.clear();
      controls?.onChange(held);
    },
  };
}

export function View({ controls, ...hints }: ViewOptions) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const picture = useRef<Picture>();
  const [chosen, setChosen] = useState<Scene>({});
  const [layer, setLayer] = useState(0);
  const [isYUp, setYUp] = useState(false);
  const [kindsDrawn, setKindsDrawn] = useState<number>();
  const [cellRange, setCellRange] = useState<string>();
  const keys = useHeldKeys(controls);
  const scene = completeScene(chosen);
  const pointQuery = queryForPoints(scene, selectedEntity.value !== undefined);
  const cellQuery = queryForCells(scene, layer);
  const axes = (scene.grid && tableNamed(scene.grid[0])?.axes) ?? [];
  const part = pointQuery && cellQuery ? 0.25 : 0.5;

  useLayoutEffect(() => {
    if (canvas.current) picture.current = new Picture(canvas.current);
    if (controls) canvas.current?.focus();
  }, []);
  useLayoutEffect(() => {
    const shown = picture.current;
    if (!shown) return;
    shown.hints = chosen.x === undefined && chosen.y === undefined ? hints : { arrows: hints.arrows };
    shown.grid = scene.grid ? { name: scene.grid[0], dimensions: axes.length, layer } : undefined;
    const identified = queryForPoints(scene, true);
    shown.identify =
      identified && (async () => new Points(bytesOf(await request("blob", identified.sql)), identified.layout));
    shown.camera.isYUp = isYUp;
    shown.draw();
  }, [chosen, layer, isYUp, schema.value]);
  useLayoutEffect(() => {
    if (picture.current) picture.current.points = undefined;
    picture.current?.camera.fit();
  }, [JSON.stringify([scene.x, scene.y, scene.grid?.[0]])]);
  useSignalEffect(() => {
    void selection.value;
    picture.current?.draw();
  });

  const pointFailure = useFrames(pointQuery?.sql, part, (bytes) => {
    const points = bytes && pointQuery && new Points(bytes, pointQuery.layout);
    if (picture.current) picture.current.points = points;
    picture.current?.draw();
    setKindsDrawn(points?.kindsDrawn);
  });
  const cellFailure = useFrames(cellQuery?.sql, part, (bytes) => {
    const shown = picture.current;
    if (!shown) return;
    shown.cells = bytes && cellQuery && new Cells(bytes, cellQuery.layout, shown.cellRaster);
    shown.draw();
    setCellRange(
      shown.cells && `${Number(shown.cells.least.toPrecision(4))} to ${Number(shown.cells.most.toPrecision(4))}`,
    );
  });

  const failure = pointFailure ?? cellFailure;
  const isWaiting = !schema.value || (pointQuery && kindsDrawn === undefined) || (cellQuery && !cellRange);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (keys.set(event, true) || picture.current?.pressKey(event.key)) event.preventDefault();
  };

  return (
    <section class="view" aria-label="World">
      <div class="bar">
        {roles.map((role) => (
          <RolePicker role={role} scene={scene} onChoose={(choice) => setChosen({ ...chosen, ...choice })} />
        ))}
        {axes[2] && (
          <label>
            {axes[2].name}{" "}
            <input
              type="number"
              min={0}
              max={axes[2].size - 1}
              value={layer}
              onInput={(event) => setLayer(Math.max(Math.trunc(event.currentTarget.valueAsNumber) || 0, 0))}
            />
          </label>
        )}
        <span class="grows" />
        <button aria-pressed={isYUp} onClick={() => setYUp(!isYUp)}>
          y up
        </button>
        <button title="0" onClick={() => picture.current?.fit()}>
          Fit
        </button>
      </div>
      <div class="canvas">
        <canvas
          ref={canvas}
          role="application"
          aria-label={`The world. ${controls?.help ?? ""} ${KEY_HELP}`}
          tabIndex={0}
          onKeyDown={onKeyDown}
          onKeyUp={(event) => keys.set(event, false)}
          onBlur={keys.releaseAll}
        />
        <div class="overlay">
          <Failure message={failure} />
          {isWaiting && !failure && <Waiting label="Drawing" />}
          {schema.value && !pointQuery && !cellQuery && (
            <p class="quiet">There is nothing to draw: that takes two numeric fields, or a grid.</p>
          )}
          <ul class="legend" aria-label="Legend">
            {pointQuery?.layout.kinds.map(
              (name, kind) =>
                Boolean((kindsDrawn ?? 0) & (1 << kind)) && (
                  <li>
                    <span style={{ color: colourOf(kind) }}>●</span> {name}
                  </li>
                ),
            )}
            {cellRange && (
              <li>
                {scene.grid?.[1]}: {cellRange}
              </li>
            )}
            {scene.x && tableNamed(scene.x[0])?.isVast && <li>the first {withCommas(VAST_ROWS)} points</li>}
            {axes.slice(0, 2).some((axis) => axis.size > MAX_GRID_SIDE) && (
              <li>the first {withCommas(MAX_GRID_SIDE)} cells along each axis</li>
            )}
          </ul>
        </div>
      </div>
      <p class="quiet help label">{controls?.help ?? KEY_HELP}</p>
    </section>
  );
}
