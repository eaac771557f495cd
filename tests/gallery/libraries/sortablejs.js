// SortableJS, with HTML5 drags and with its pointer fallback. The state is each list's own order.

import Sortable from "sortablejs";
import { drag, pair, QUICK, text } from "../support/cases.js";

const LISTS = {
  animated: { rows: ["Apple", "Banana", "Cherry"], options: { animation: 150 } },
  fallback: { rows: ["Ant", "Bee", "Cricket"], options: { forceFallback: true } },
  both: { rows: ["Ash", "Birch", "Cedar"], options: { animation: 150, forceFallback: true } },
  todo: { rows: ["Write", "Review"], options: { animation: 150, group: "board" } },
  done: { rows: ["Plan"], options: { animation: 150, group: "board" } },
};

export function page(root) {
  root.innerHTML = "<style>li { padding: 8px; border: 1px solid; cursor: move }</style>";
  const lists = Object.entries(LISTS).map(([name, { rows, options }]) => {
    const list = root.appendChild(document.createElement("ul"));
    list.innerHTML = rows.map((row) => `<li data-id="${row}">${row}</li>`).join("");
    return [name, Sortable.create(list, options)];
  });
  window.readState = () => {
    const state = Object.fromEntries(lists.map(([name, list]) => [name, list.toArray()]));
    // A row that is dropped on the middle of another list's row may land on either side of it.
    state.done.sort();
    return state;
  };
}

const move = (from, to) => drag(text(from), text(to));

export const cases = [
  pair("animation", move("Apple", "Cherry"), { animated: ["Banana", "Cherry", "Apple"] }, QUICK),
  pair("animation, upwards", move("Cherry", "Apple"), { animated: ["Cherry", "Apple", "Banana"] }),
  pair("forceFallback", move("Ant", "Cricket"), { fallback: ["Bee", "Cricket", "Ant"] }, QUICK),
  pair("forceFallback and animation", move("Ash", "Cedar"), { both: ["Birch", "Cedar", "Ash"] }),
  pair("shared lists", move("Write", "Plan"), { todo: ["Review"], done: ["Plan", "Write"] }),
];
