// One frame's points: finding them, and drawing them.
import type { Box, Camera } from "./camera.ts";
import type { Raster } from "./raster.ts";
import type { PointLayout } from "./scene.ts";

/** These stand out from both a light and a dark page. */
const COLOURS = ["#3b8bf0", "#e8772e", "#22a873", "#d9488f", "#9a6df0", "#c9a10a", "#17a9c4", "#e0504c", "#8792a2"];

export const colourOf = (kind: number) => COLOURS[kind % COLOURS.length] ?? "";

/** More points than this are plotted pixel by pixel, which is ten times as fast as shapes. */
const MAX_SHAPES = 5000;
const DOT_PIXELS = 2.5;
const ARROW_PIXELS = 5;
const PICK_PIXELS = 12;

/** As the bytes of an ImageData, read as a little-endian word. */
function pixelOf(colour: string): number {
  const rgb = parseInt(colour.slice(1), 16);
  return 0xff000000 | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);
}

/** The hot loop, alone and on typed arrays only, so that it stays compiled. It counts by kind. */
function plotPoints(
  floats: Float32Array,
  layout: PointLayout,
  transform: Float64Array,
  pixels: Int32Array,
  width: number,
  colours: Int32Array,
  counts: Int32Array,
): void {
  const left = transform[0] as number;
  const top = transform[1] as number;
  const scaleX = transform[2] as number;
  const scaleY = transform[3] as number;
  const height = (pixels.length / width) | 0;
  const stride = layout.stride | 0;
  const toKind = (layout.kind - layout.x) | 0;
  const end = floats.length | 0;
  for (let at = layout.x | 0; at < end; at += stride) {
    const x = left + (floats[at] as number) * scaleX;
    const y = top + (floats[at + 1] as number) * scaleY;
    if (!(x >= 0 && y >= 0 && x < width && y < height)) continue;
    const kind = toKind > 0 ? (floats[at + toKind] as number) | 0 : 0;
    pixels[Math.imul(y | 0, width) + (x | 0)] = colours[kind] as number;
    counts[kind] = (counts[kind] as number) + 1;
  }
}

export class Points {
  readonly count: number;
  readonly layout: PointLayout;
  /** The numbers of the kinds that occur, as bits. Drawing finds them. */
  kindsDrawn = 0;
  readonly #floats: Float32Array;
  readonly #words: Uint32Array;

  constructor(bytes: ArrayBuffer, layout: PointLayout) {
    this.layout = layout;
    this.#floats = new Float32Array(bytes);
    this.#words = new Uint32Array(bytes);
    this.count = this.#floats.length / layout.stride;
  }

  /** The member at `word` of a point, or NaN if it has none. */
  #member(point: number, word: number): number {
    return word >= 0 ? (this.#floats[point * this.layout.stride + word] ?? NaN) : NaN;
  }

  #entityOf(point: number): number {
    const at = point * this.layout.stride;
    return (this.#words[at] ?? 0) + (this.#words[at + 1] ?? 0) * 2 ** 32;
  }

  bounds(): Box | undefined {
    const floats = this.#floats;
    const { stride, x: xWord } = this.layout;
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let at = 0; at < floats.length; at += stride) {
      const x = floats[at + xWord] as number;
      const y = floats[at + xWord + 1] as number;
      if (!Number.isFinite(x + y)) continue;
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < top) top = y;
      if (y > bottom) bottom = y;
    }
    return left <= right ? { left, top, right, bottom } : undefined;
  }

  /** The entity nearest to a pixel, of those that it is on or close to. `anywhere` takes any. */
  entityAt(camera: Camera, pixelX: number, pixelY: number, anywhere = false): number | undefined {
    const [x, y] = camera.toWorld(pixelX, pixelY);
    let [nearest, least] = [-1, Infinity];
    for (let point = 0; point < this.count; point++) {
      const distance = Math.hypot(this.#member(point, this.layout.x) - x, this.#member(point, this.layout.x + 1) - y);
      const reach = Math.max(this.#member(point, this.layout.radius) || 0, PICK_PIXELS / camera.scale);
      if (distance < least && (anywhere || distance <= reach)) [nearest, least] = [point, distance];
    }
    return nearest >= 0 && this.layout.hasIds ? this.#entityOf(nearest) : undefined;
  }

  /** Where an entity is on the canvas, with its radius there. */
  locate(camera: Camera, entity: number): [number, number, number] | undefined {
    const { stride, hasIds } = this.layout;
    const index = entity >>> 0;
    for (let at = 0; hasIds && at < this.#words.length; at += stride)
      if (this.#words[at] === index && this.#entityOf(at / stride) === entity)
        return this.#onCanvas(camera, at / stride);
    return undefined;
  }

  #onCanvas(camera: Camera, point: number): [number, number, number] {
    const [left, top] = camera.origin;
    return [
      left + this.#member(point, this.layout.x) * camera.scale,
      top + this.#member(point, this.layout.x + 1) * camera.scaleY,
      Math.abs(this.#member(point, this.layout.radius) || 0) * camera.scale,
    ];
  }

  /** A point with an angle is an arrow if it has no radius, or is of one of the templates `arrows`. */
  #drawShapes(context: CanvasRenderingContext2D, camera: Camera, arrows: readonly string[]): void {
    const paths = new Map<number, { filled: Path2D; outlined: Path2D }>();
    for (let point = 0; point < this.count; point++) {
      const [x, y, radius] = this.#onCanvas(camera, point);
      const kind = this.#member(point, this.layout.kind) || 0;
      const angle = this.#member(point, this.layout.angle) * Math.sign(camera.scaleY);
      const reach = radius + ARROW_PIXELS;
      this.kindsDrawn |= 1 << kind;
      if (!(x > -reach && y > -reach && x < camera.width + reach && y < camera.height + reach)) continue;
      let path = paths.get(kind);
      if (!path) paths.set(kind, (path = { filled: new Path2D(), outlined: new Path2D() }));
      const towards = (turn: number, length: number) =>
        [x + length * Math.cos(angle + turn), y + length * Math.sin(angle + turn)] as const;
      if (Number.isFinite(angle) && (!radius || arrows.includes(this.layout.kinds[kind] ?? ""))) {
        const length = Math.max(radius * 1.2, ARROW_PIXELS);
        path.filled.moveTo(...towards(0, length));
        path.filled.lineTo(...towards(2.6, length));
        path.filled.lineTo(...towards(Math.PI, length / 2));
        path.filled.lineTo(...towards(-2.6, length));
      } else {
        const shape = radius > DOT_PIXELS ? path.outlined : path.filled;
        const shown = Math.max(radius, DOT_PIXELS);
        shape.moveTo(x + shown, y);
        shape.arc(x, y, shown, 0, 2 * Math.PI);
        if (radius > DOT_PIXELS && Number.isFinite(angle)) {
          shape.moveTo(...towards(0, radius * 0.6));
          shape.lineTo(...towards(0, radius));
        }
      }
    }
    context.lineWidth = 1.5;
    for (const [kind, { filled, outlined }] of paths) {
      context.fillStyle = context.strokeStyle = colourOf(kind);
      context.fill(filled);
      context.stroke(outlined);
    }
  }

  /** Gives the number of points that are on the canvas. */
  #plot(image: ImageData, camera: Camera): number {
    const { layout } = this;
    const [left, top] = camera.origin;
    const pixels = new Int32Array(image.data.buffer).fill(0);
    const colours = Int32Array.from({ length: layout.kinds.length + 1 }, (_, kind) => pixelOf(colourOf(kind)));
    const counts = new Int32Array(colours.length);
    plotPoints(
      this.#floats,
      layout,
      Float64Array.of(left, top, camera.scale, camera.scaleY),
      pixels,
      image.width,
      colours,
      counts,
    );
    this.kindsDrawn = counts.reduce((bits, count, kind) => (count ? bits | (1 << kind) : bits), 0);
    return counts.reduce((sum, count) => sum + count);
  }

  draw(context: CanvasRenderingContext2D, camera: Camera, arrows: readonly string[], raster: Raster): void {
    const image =
      this.count > MAX_SHAPES ? raster.imageOf(Math.ceil(camera.width), Math.ceil(camera.height)) : undefined;
    if (image && this.#plot(image, camera) > MAX_SHAPES) context.drawImage(raster.canvas(), 0, 0);
    else this.#drawShapes(context, camera, arrows);
  }
}
