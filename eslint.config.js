import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", ".cache/", "src/injected/dist/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    ignores: ["src/**", "tests/pages/**"],
    languageOptions: { globals: globals.node },
  },
  {
    files: ["src/**", "tests/pages/**"],
    languageOptions: { globals: globals.browser },
  },
];
