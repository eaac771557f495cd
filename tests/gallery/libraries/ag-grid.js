// AG Grid Community, judged through the grid's API.

import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import {
  check,
  checkbox,
  click,
  dblclick,
  drag,
  fill,
  pair,
  press,
  QUICK,
  role,
  shiftClick,
  textbox,
  typeAtFocus,
} from "../support/cases.js";

const ROWS = [
  { make: "Tesla", model: "Model Y", price: 64950 },
  { make: "Ford", model: "F-Series", price: 33850 },
  { make: "Toyota", model: "Corolla", price: 29600 },
];

function stateOf(api) {
  const shown = [];
  api.forEachNodeAfterFilterAndSort((node) => shown.push(node.data.make));
  return {
    shown,
    selected: api.getSelectedRows().map((row) => row.make),
    fordModel: api.getRowNode("1").data.model,
    columns: api
      .getAllDisplayedColumns()
      .map((column) => column.getColDef().field)
      .filter(Boolean),
  };
}

export function page(root) {
  ModuleRegistry.registerModules([AllCommunityModule]);
  root.style.height = "400px";
  createGrid(root, {
    rowData: ROWS,
    columnDefs: [
      { field: "make", filter: true, floatingFilter: true },
      { field: "model", editable: true },
      { field: "price" },
    ],
    rowSelection: { mode: "multiRow", enableClickSelection: true },
    onFirstDataRendered: ({ api }) => {
      window.readState = () => stateOf(api);
    },
  });
}

const cell = (name) => role("gridcell", name);
const header = (name) => role("columnheader", name);
const selectAll = checkbox("Column with Header Selection");
const editor = textbox("Input Editor");

export const cases = [
  pair("sorting header", click(header("Price")), { shown: ["Toyota", "Ford", "Tesla"] }),
  pair("row", click(cell("Ford")), { selected: ["Ford"] }),
  pair(
    "range of rows",
    [click(cell("Ford")), shiftClick(cell("Toyota"))],
    { selected: ["Ford", "Toyota"] },
    QUICK,
  ),
  pair("header checkbox", check(selectAll), { selected: ["Tesla", "Ford", "Toyota"] }),
  pair("floating filter", fill(textbox("Make Filter Input"), "To"), { shown: ["Toyota"] }),
  pair(
    "cell editor",
    [dblclick(cell("F-Series")), fill(editor, "Focus"), press("Enter")],
    { fordModel: "Focus", selected: ["Ford"] },
    QUICK,
  ),
  pair("cell", [click(cell("F-Series")), typeAtFocus("Focus\n")], { fordModel: "Focus", selected: ["Ford"] }),
  pair("movable column", drag(header("Price"), header("Model")), { columns: ["make", "price", "model"] }),
];
