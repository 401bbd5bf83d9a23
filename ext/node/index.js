"use strict";

const { packed } = require("./arrays.js");
const { getLoadablePath, load } = require("./extension.js");
const { World } = require("./world.js");

module.exports = { World, getLoadablePath, load, packed };
