// Text for the code editors.

/** Typed key by key, it would be changed by automatic indentation and closing brackets. */
export const FUNCTION = 'function greet(name) {\n  return "Hello, " + name;\n}';

/** More lines than an editor renders at once. */
export const LONG_PROGRAM = Array.from({ length: 300 }, (_, line) => `log(${line});`).join("\n");
