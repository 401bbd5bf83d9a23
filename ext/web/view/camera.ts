export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

const MARGIN = 0.94;

export const unite = (a: Box | undefined, b: Box | undefined): Box | undefined =>
  a && b
    ? {
        left: Math.min(a.left, b.left),
        top: Math.min(a.top, b.top),
        right: Math.max(a.right, b.right),
        bottom: Math.max(a.bottom, b.bottom),
      }
    : (a ?? b);

/** Maps the world to the canvas, in CSS pixels. It fits all that it has seen, until the user moves it. */
export class Camera {
  width = 1;
  height = 1;
  isYUp = false;
  /** Pixels for one unit of the world. */
  scale = 1;
  #x = 0;
  #y = 0;
  #seen?: Box;
  #isFitting = true;

  get scaleY(): number {
    return this.isYUp ? -this.scale : this.scale;
  }

  /** Where the world's origin is on the canvas. */
  get origin(): [number, number] {
    return [this.width / 2 - this.#x * this.scale, this.height / 2 - this.#y * this.scaleY];
  }

  toWorld(x: number, y: number): [number, number] {
    const [left, top] = this.origin;
    return [(x - left) / this.scale, (y - top) / this.scaleY];
  }

  /** `bounds` is called only if it is needed. */
  follow(bounds: () => Box | undefined): void {
    if (!this.#isFitting) return;
    const box = (this.#seen = unite(this.#seen, bounds()));
    if (!box) return;
    this.#x = (box.left + box.right) / 2;
    this.#y = (box.top + box.bottom) / 2;
    const scale = MARGIN * Math.min(this.width / (box.right - box.left), this.height / (box.bottom - box.top));
    this.scale = Number.isFinite(scale) && scale > 0 ? scale : 1;
  }

  fit(): void {
    this.#seen = undefined;
    this.#isFitting = true;
  }

  pan(dx: number, dy: number): void {
    this.#isFitting = false;
    this.#x -= dx / this.scale;
    this.#y -= dy / this.scaleY;
  }

  /** The point under (x, y) stays where it is. */
  zoom(factor: number, x = this.width / 2, y = this.height / 2): void {
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.scale = Math.min(Math.max(this.scale * factor, 1e-30), 1e12);
    this.pan(x - this.width / 2, y - this.height / 2);
  }
}
