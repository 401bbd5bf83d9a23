import javascript from "@eslint/js";
import typescript from "typescript-eslint";

const asMarkup = "A world's names and values must be shown as text, never as markup.";

export default typescript.config(
  javascript.configs.recommended,
  {
    files: ["**/*.ts", "**/*.tsx"],
    extends: typescript.configs.recommendedTypeChecked,
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/unbound-method": "off" },
  },
  {
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "JSXIdentifier[name='dangerouslySetInnerHTML']", message: asMarkup },
        { selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]", message: asMarkup },
      ],
    },
  },
);
