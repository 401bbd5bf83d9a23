/** Pixels to write, and then to draw as an image. It keeps its memory from frame to frame. */
export class Raster {
  readonly #canvas = document.createElement("canvas");
  #image = new ImageData(1, 1);

  imageOf(width: number, height: number): ImageData {
    if (this.#image.width !== width || this.#image.height !== height || this.#canvas.width !== width) {
      this.#image = new ImageData(width, height);
      this.#canvas.width = width;
      this.#canvas.height = height;
    }
    return this.#image;
  }

  canvas(): HTMLCanvasElement {
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
    return this.#canvas;
  }
}
