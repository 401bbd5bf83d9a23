"use strict";

const { join } = require("node:path");

const suffix = process.platform === "win32" ? "dll" : process.platform === "darwin" ? "dylib" : "so";

/** @type {typeof import("./index").getLoadablePath} */
function getLoadablePath() {
  return join(__dirname, `ecs.${suffix}`);
}

/**
 * Each driver has a SQLite of its own, and a loaded file serves only one. So the package has two.
 * @type {typeof import("./index").load}
 */
function load(db) {
  try {
    db.loadExtension(getLoadablePath());
  } catch (error) {
    if (!String(error).includes("another copy of SQLite")) throw error;
    db.loadExtension(join(__dirname, "second", `ecs.${suffix}`));
  }
}

module.exports = { getLoadablePath, load };
