import js from "@eslint/js";
import globals from "globals";

const COMPONENT = "^[A-Z][a-z]";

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
  {
    // Each of these files holds a page as well as its cases.
    files: ["tests/gallery/{libraries,support}/*.{js,jsx}"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["**/*.jsx"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    // The rule does not see that a tag uses a component.
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: COMPONENT, argsIgnorePattern: COMPONENT }] },
  },
  {
    files: ["src/injected/sandbox/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "CallExpression > MemberExpression.callee[property.name=/^(get|has)Attribute$/]",
          message: "A form's field can shadow this method. Use dom/native.js.",
        },
      ],
    },
  },
];
