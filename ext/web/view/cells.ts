// One frame of a grid. A cell is one unit wide, and more opaque the higher its value.
import type { Box, Camera } from "./camera.ts";
import type { Raster } from "./raster.ts";
import type { CellLayout } from "./scene.ts";

/** A slate colour, as the low bytes of a little-endian pixel. */
const CELL_COLOUR = 0xa88f72;
const [LEAST_ALPHA, MOST_ALPHA] = [20, 255];

export class Cells {
  readonly #layout: CellLayout;
  readonly #image: HTMLCanvasElement;
  readonly least: number;
  readonly most: number;

  constructor(bytes: ArrayBuffer, layout: CellLayout, raster: Raster) {
    const values = new Float32Array(bytes);
    let [least, most] = [Infinity, -Infinity];
    for (const value of values) {
      if (value < least && value > -Infinity) least = value;
      if (value > most && value < Infinity) most = value;
    }
    const slope = (MOST_ALPHA - LEAST_ALPHA) / (most - least || 1);
    const pixels = new Uint32Array(raster.imageOf(layout.width, layout.height).data.buffer);
    for (let i = 0; i < pixels.length; i++)
      pixels[i] = CELL_COLOUR | (Math.min(LEAST_ALPHA + ((values[i] as number) - least) * slope, MOST_ALPHA) << 24);
    this.#layout = layout;
    this.#image = raster.canvas();
    this.least = least;
    this.most = most;
  }

  bounds(): Box {
    return { left: 0, top: 0, right: this.#layout.width, bottom: this.#layout.height };
  }

  cellAt(camera: Camera, pixelX: number, pixelY: number): [number, number] | undefined {
    const [x, y] = camera.toWorld(pixelX, pixelY);
    const isInside = x >= 0 && y >= 0 && x < this.#layout.width && y < this.#layout.height;
    return isInside ? [Math.floor(x), Math.floor(y)] : undefined;
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    context.save();
    context.transform(camera.scale, 0, 0, camera.scaleY, ...camera.origin);
    context.imageSmoothingEnabled = camera.scale < 1;
    context.drawImage(this.#image, 0, 0);
    context.restore();
  }
}
