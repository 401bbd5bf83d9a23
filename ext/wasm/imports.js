/* global mergeInto, LibraryManager, Module */
// The functions that exports.c calls, as a library for Emscripten.
mergeInto(LibraryManager.library, {
  sqe_wasm_is_stopped: function () {
    return Module["isStopped"]();
  },
});
