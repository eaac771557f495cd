// Mounts a React page, and lets the judge read its state.

import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

export function mount(root, Page) {
  createRoot(root).render(<Page />);
}

/** Returns the page's state, and a function that sets one key. The judge sees what React has committed. */
export function usePageState(initial) {
  const [state, setState] = useState(initial);
  useEffect(() => {
    window.readState = () => state;
  }, [state]);
  return [state, (key, value) => setState((old) => ({ ...old, [key]: value }))];
}
