// The script that Emscripten writes, with the functions of exports.c. A number is mostly a pointer.
declare module "emscripten-output" {
  export interface Exports {
    HEAPU8: Uint8Array;
    HEAPU32: Uint32Array;
    UTF8ToString(text: number): string;
    _malloc(size: number): number;
    _free(memory: number): void;
    _sqe_wasm_open(): number;
    _sqe_wasm_close(world: number): void;
    _sqe_wasm_add_value(
      world: number,
      type: number,
      integer: bigint,
      real: number,
      bytes: number,
      size: number,
    ): number;
    _sqe_wasm_clear_values(world: number): void;
    _sqe_wasm_run(world: number, sql: number, size: number, isTrusted: boolean, wantsBlob: boolean): void;
    _sqe_wasm_save(world: number): void;
    _sqe_wasm_load(world: number, bytes: number, size: number): void;
    _sqe_wasm_poll(world: number): number;
    _sqe_wasm_pause(world: number, reason: number): void;
    _sqe_wasm_kernels(): number;
  }

  export default function instantiate(options: {
    wasmBinary?: ArrayBuffer | Uint8Array;
    isStopped: () => boolean;
  }): Promise<Exports>;
}
