"use strict";

const { join } = require("node:path");

const suffix = { win32: "dll", darwin: "dylib" }[process.platform] ?? "so";

function getLoadablePath() {
  return join(__dirname, `ecs.${suffix}`);
}

function load(db) {
  db.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
