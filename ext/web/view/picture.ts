// The canvas of the world: what is on it, and how the pointer and the keys move it.
import { attempt } from "../world/client.ts";
import { type Selection, selection } from "../world/selection.ts";
import { type Box, Camera, unite } from "./camera.ts";
import type { Cells } from "./cells.ts";
import type { Points } from "./points.ts";
import { Raster } from "./raster.ts";

/** What a game may say about how to show it. */
export interface Hints {
  bounds?: Box;
  /** The templates to draw as arrows. */
  arrows?: readonly string[];
}

const DRAG_PIXELS = 4;
const KEY_PIXELS = 40;
const KEY_ZOOM = 1.25;

export class Picture {
  readonly camera = new Camera();
  readonly cellRaster = new Raster();
  points?: Points;
  cells?: Cells;
  /** The grid that the cells are of, and their coordinate on any third axis. */
  grid?: { name: string; dimensions: number; layer: number };
  hints: Hints = {};
  /** Fetches the points again, with their ids. */
  identify?: () => Promise<Points>;

  readonly #canvas: HTMLCanvasElement;
  readonly #pointRaster = new Raster();
  #drag?: { x: number; y: number; hasMoved: boolean };

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", () => (this.#drag = undefined));
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.#resize()).observe(canvas);
  }

  draw(): void {
    const { camera, points, cells, hints } = this;
    const context = this.#canvas.getContext("2d");
    if (!context) return;
    camera.follow(() => hints.bounds ?? unite(points?.bounds(), cells?.bounds()));
    context.setTransform(this.#canvas.width / camera.width, 0, 0, this.#canvas.height / camera.height, 0, 0);
    context.clearRect(0, 0, camera.width, camera.height);
    if (hints.bounds) this.#outline(context, hints.bounds, "#8792a266");
    cells?.draw(context, camera);
    points?.draw(context, camera, hints.arrows ?? [], this.#pointRaster);
    const chosen = selection.peek();
    if (chosen) this.#drawSelection(context, chosen);
  }

  fit(): void {
    this.camera.fit();
    this.draw();
  }

  /** Gives whether the key is one of the view's. */
  pressKey(key: string): boolean {
    const { camera } = this;
    const action = {
      ArrowLeft: () => camera.pan(KEY_PIXELS, 0),
      ArrowRight: () => camera.pan(-KEY_PIXELS, 0),
      ArrowUp: () => camera.pan(0, KEY_PIXELS),
      ArrowDown: () => camera.pan(0, -KEY_PIXELS),
      "+": () => camera.zoom(KEY_ZOOM),
      "=": () => camera.zoom(KEY_ZOOM),
      "-": () => camera.zoom(1 / KEY_ZOOM),
      "0": () => camera.fit(),
      Enter: () => this.#select(camera.width / 2, camera.height / 2, true),
      Escape: () => (selection.value = undefined),
    }[key];
    action?.();
    if (action) this.draw();
    return action !== undefined;
  }

  #outline(context: CanvasRenderingContext2D, box: Box, colour: string): void {
    const { origin, scale, scaleY } = this.camera;
    context.strokeStyle = colour;
    context.lineWidth = 1.5;
    context.strokeRect(
      origin[0] + box.left * scale,
      origin[1] + box.top * scaleY,
      (box.right - box.left) * scale,
      (box.bottom - box.top) * scaleY,
    );
  }

  #drawSelection(context: CanvasRenderingContext2D, chosen: Selection): void {
    const colour = getComputedStyle(this.#canvas).color;
    if ("grid" in chosen) {
      const [left = 0, top = 0] = chosen.coordinates;
      if (chosen.grid === this.grid?.name)
        this.#outline(context, { left, top, right: left + 1, bottom: top + 1 }, colour);
      return;
    }
    const [x, y, radius = 0] = this.points?.locate(this.camera, chosen.entity) ?? [];
    if (x === undefined || y === undefined) return;
    context.strokeStyle = colour;
    context.lineWidth = 2;
    context.beginPath();
    context.arc(x, y, radius + 7, 0, 2 * Math.PI);
    context.stroke();
  }

  #select(x: number, y: number, anywhere = false): void {
    const { identify } = this;
    if (identify && !this.points?.layout.hasIds)
      void attempt("Selecting", async () => this.#selectAmong(await identify(), x, y, anywhere));
    else this.#selectAmong(this.points, x, y, anywhere);
  }

  #selectAmong(points: Points | undefined, x: number, y: number, anywhere: boolean): void {
    const entity = points?.entityAt(this.camera, x, y, anywhere);
    const cell = this.cells?.cellAt(this.camera, x, y);
    const { grid } = this;
    if (entity !== undefined) selection.value = { entity };
    else
      selection.value = cell &&
        grid && { grid: grid.name, coordinates: [...cell, grid.layer].slice(0, grid.dimensions) };
  }

  #resize(): void {
    const canvas = this.#canvas;
    this.camera.width = Math.max(canvas.clientWidth, 1);
    this.camera.height = Math.max(canvas.clientHeight, 1);
    canvas.width = Math.round(this.camera.width * devicePixelRatio);
    canvas.height = Math.round(this.camera.height * devicePixelRatio);
    this.draw();
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#drag = { x: event.offsetX, y: event.offsetY, hasMoved: false };
  }

  #move({ offsetX: x, offsetY: y }: PointerEvent): void {
    const drag = this.#drag;
    if (!drag || (!drag.hasMoved && Math.hypot(x - drag.x, y - drag.y) < DRAG_PIXELS)) return;
    this.camera.pan(x - drag.x, y - drag.y);
    this.#drag = { x, y, hasMoved: true };
    this.draw();
  }

  #release(event: PointerEvent): void {
    if (this.#drag?.hasMoved === false) this.#select(event.offsetX, event.offsetY);
    this.#drag = undefined;
  }

  #wheel(event: WheelEvent): void {
    event.preventDefault();
    this.camera.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
    this.draw();
  }
}
