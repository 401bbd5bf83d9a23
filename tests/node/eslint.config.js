import javascript from "@eslint/js";
import typescript from "typescript-eslint";

const nodeGlobals = { __dirname: "readonly", console: "readonly", process: "readonly" };

export default [
  javascript.configs.recommended,
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { languageOptions: { globals: nodeGlobals } },
  { files: ["package/*.js"], languageOptions: { sourceType: "commonjs" } },
];
