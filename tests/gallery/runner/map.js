// Picks a target's line from the text of `vibium map`, with no more knowledge than an agent has.

const TAG_ROLES = { a: "link", button: "button", select: "combobox", textarea: "textbox", input: "textbox" };
const INPUT_ROLES = {
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  submit: "button",
  file: "button",
};

function parseLine(line) {
  const match = /^(@e\d+) \[([\w-]+)(?: type="(\w+)")?[^\]]*\](?: "((?:[^"\\]|\\.)*)")?(.*)/.exec(line);
  if (!match) return [];
  const [, ref, tag, type, name, rest] = match;
  const role = / role=(\w+)/.exec(rest)?.[1] ?? INPUT_ROLES[type] ?? TAG_ROLES[tag];
  return { line, ref, role, name: name ?? / placeholder="([^"]*)"/.exec(rest)?.[1] ?? "" };
}

/** The best line for `target`, as `{ ref, line }`, or undefined if the map does not list it. */
export function pick(map, target) {
  const lines = map.split("\n").flatMap(parseLine);
  const hasRole = (it) => !target.role || it.role === target.role;
  const preferences = [
    (it) => hasRole(it) && it.name === target.name,
    (it) => target.line?.test(it.line),
    (it) => target.role && hasRole(it) && it.name.includes(target.name),
    (it) => it.name === target.name,
  ];
  return preferences.map((matches) => lines.find(matches)).find(Boolean);
}
