// The choices that the pages offer. Values differ from labels, as they do in most applications.

export const COUNTRIES = [
  { value: "dk", label: "Denmark" },
  { value: "fi", label: "Finland" },
  { value: "no", label: "Norway" },
  { value: "se", label: "Sweden" },
];

export const TOPPINGS = [
  { value: 1, label: "Cheese" },
  { value: 2, label: "Ham" },
  { value: 3, label: "Olives" },
];

/** Enough options that a virtual list renders only some of them. */
export const ROOMS = Array.from({ length: 200 }, (_, index) => ({
  value: index + 100,
  label: `Room ${index + 100}`,
}));
