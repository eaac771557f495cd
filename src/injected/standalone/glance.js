// What a viewer is shown of a document besides its picture.

/** Returns JSON text. The getter is the prototype's, since an element named "title" would shadow it. */
export default function glance() {
  const title = String(Reflect.get(Document.prototype, "title", document)).slice(0, 300);
  return JSON.stringify({ title, width: innerWidth, height: innerHeight });
}
