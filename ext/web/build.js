// build.js inspector|playground|module OUTPUT: bundles one of the three things that a browser gets.
// build.js serve FOLDER [PORT]: serves a folder on loopback.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import process from "node:process";
import { build, context } from "esbuild";

const [goal, output, port] = process.argv.slice(2);

/** @param {Record<string, string>} entryPoints @param {import("esbuild").BuildOptions} options */
const bundle = (entryPoints, options = {}) =>
  build({
    entryPoints,
    outdir: output,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    legalComments: "eof",
    loader: { ".sql": "text" },
    alias: { "emscripten-output": "../obj/wasm/sqlite-ecs.js" },
    logLevel: "warning",
    ...options,
  });

const copyWasm = () => copyFileSync("../obj/wasm/sqlite-ecs.wasm", `${output}/sqlite-ecs.wasm`);

/** The inspector's page is a C file, so that a game needs no files beside it. */
async function writeInspector() {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const { outputFiles = [] } = await bundle({ page: "ext/web/inspector.tsx" }, { write: false, outdir: "." });
  const files = [{ path: "index.html", contents: readFileSync("ext/web/inspector.html") }, ...outputFiles];
  const arrays = files.map(({ contents }, i) => `static const unsigned char file_${i}[] = {${contents.join(",")}};\n`);
  const rows = files.map(
    ({ path }, i) => `{"${basename(path)}", "${types[extname(path)]}; charset=utf-8", file_${i}, sizeof file_${i}},\n`,
  );
  writeFileSync(
    output,
    `#include "inspector/inspector.h"\n${arrays.join("")}const sqe_page_file sqe_inspector_files[] = {\n${rows.join("")}{0}};\n`,
  );
}

async function serve() {
  const server = await context({ logLevel: "error" });
  const served = await server.serve({ servedir: output, host: "127.0.0.1", port: port ? Number(port) : undefined });
  process.stdout.write(`The playground is at http://127.0.0.1:${served.port}/ (press Ctrl+C to quit)\n`);
}

if (goal === "serve") {
  await serve().catch((error) => {
    process.stderr.write(`The playground cannot be served: ${error.message}\n`);
    process.exit(1);
  });
} else if (goal === "inspector") {
  await writeInspector();
} else if (goal === "module") {
  await bundle({ "sqlite-ecs": "ext/wasm/world.ts" });
  copyWasm();
} else {
  mkdirSync(output, { recursive: true });
  await bundle({ page: "ext/web/playground/main.tsx", worker: "ext/web/playground/worker.ts" });
  copyWasm();
  copyFileSync("ext/web/playground/index.html", `${output}/index.html`);
}
