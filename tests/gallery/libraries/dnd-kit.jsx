// dnd kit, which follows pointer events: a sortable list, and a card with a drop zone.

import {
  closestCenter,
  DndContext,
  PointerSensor,
  useDraggable,
  useDroppable,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { arrayMove, SortableContext, useSortable, verticalListSortingStrategy } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { button, css, drag, pair, QUICK } from "../support/cases.js";
import { mount, usePageState } from "../support/react.jsx";

const BOX = { padding: 12, margin: 4, border: "1px solid" };

function Draggable({ id, useDrag }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useDrag({ id });
  const style = { ...BOX, transform: CSS.Translate.toString(transform), transition };
  return (
    <div ref={setNodeRef} style={style} {...attributes} {...listeners}>
      {id}
    </div>
  );
}

function List({ rows, onChange, activationConstraint }) {
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint }));
  function onDragEnd({ active, over }) {
    if (over) onChange(arrayMove(rows, rows.indexOf(active.id), rows.indexOf(over.id)));
  }
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={onDragEnd}>
      <SortableContext items={rows} strategy={verticalListSortingStrategy}>
        {rows.map((id) => (
          <Draggable key={id} id={id} useDrag={useSortable} />
        ))}
      </SortableContext>
    </DndContext>
  );
}

function DropZone({ id }) {
  return (
    <div id={id} ref={useDroppable({ id }).setNodeRef} style={{ ...BOX, height: 60 }}>
      {id}
    </div>
  );
}

function Page() {
  const [state, set] = usePageState({
    fruit: ["Apple", "Banana", "Cherry"],
    trees: ["Ash", "Birch", "Cedar"],
    zone: null,
  });
  return (
    <>
      <List rows={state.fruit} onChange={(rows) => set("fruit", rows)} />
      <hr />
      <List
        rows={state.trees}
        onChange={(rows) => set("trees", rows)}
        activationConstraint={{ distance: 8 }}
      />
      <hr />
      <DndContext onDragEnd={({ over }) => set("zone", over?.id ?? null)}>
        <Draggable id="Invoice" useDrag={useDraggable} />
        <DropZone id="Archive" />
      </DndContext>
    </>
  );
}

export const page = (root) => mount(root, Page);

// Nothing in the document marks a drop zone, so no map can list it.
const archive = css("#Archive");

export const cases = [
  pair("sortable", drag(button("Apple"), button("Cherry")), { fruit: ["Banana", "Cherry", "Apple"] }, QUICK),
  pair("sortable with a distance", drag(button("Ash"), button("Cedar")), {
    trees: ["Birch", "Cedar", "Ash"],
  }),
  pair("drop zone", drag(button("Invoice"), archive), { zone: "Archive" }),
];
