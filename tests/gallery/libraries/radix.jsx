// Radix Primitives. They come unstyled, so the page gives them the sizes that their documentation does.

import {
  Accordion,
  Checkbox,
  ContextMenu,
  Dialog,
  DropdownMenu,
  RadioGroup,
  Select,
  Slider,
  Switch,
  Tabs,
} from "radix-ui";
import {
  button,
  check,
  checkbox,
  click,
  combobox,
  fill,
  pair,
  press,
  QUICK,
  radio,
  rightClick,
  role,
  select,
  slider,
  textbox,
  uncheck,
} from "../support/cases.js";
import { COUNTRIES } from "../support/options.js";
import { mount, usePageState } from "../support/react.jsx";

const STYLE = `
  main > * { margin-bottom: 16px }
  button { min-width: 25px; min-height: 25px }
  [role=listbox], [role=menu], [role=dialog] { background: white; padding: 8px; border: 1px solid }
  [role=dialog] { position: fixed; top: 30%; left: 40% }
  .overlay { position: fixed; inset: 0; background: #0008 }
  .slider { position: relative; display: flex; align-items: center; width: 200px; height: 20px }
  .track { flex-grow: 1; height: 3px; background: gray }
  .thumb { display: block; width: 20px; height: 20px; background: black }
`;

const INITIAL = {
  country: "dk",
  terms: false,
  alerts: true,
  size: "small",
  volume: [30],
  tab: "home",
  section: "",
  bookmarks: false,
  action: null,
  name: "Bob",
};

function CountrySelect(props) {
  return (
    <Select.Root {...props}>
      <Select.Trigger aria-label="Country">
        <Select.Value />
      </Select.Trigger>
      <Select.Portal>
        <Select.Content>
          <Select.Viewport>
            {COUNTRIES.map((it) => (
              <Select.Item key={it.value} value={it.value}>
                <Select.ItemText>{it.label}</Select.ItemText>
              </Select.Item>
            ))}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  );
}

function Overlays({ state, set }) {
  return (
    <>
      <DropdownMenu.Root>
        <DropdownMenu.Trigger>Options</DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content>
            <DropdownMenu.Item onSelect={() => set("action", "new tab")}>New tab</DropdownMenu.Item>
            <DropdownMenu.CheckboxItem
              checked={state.bookmarks}
              onCheckedChange={(on) => set("bookmarks", on)}
            >
              Show bookmarks
            </DropdownMenu.CheckboxItem>
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      <ContextMenu.Root>
        <ContextMenu.Trigger asChild>
          <button>report.pdf</button>
        </ContextMenu.Trigger>
        <ContextMenu.Portal>
          <ContextMenu.Content>
            <ContextMenu.Item onSelect={() => set("action", "rename")}>Rename</ContextMenu.Item>
          </ContextMenu.Content>
        </ContextMenu.Portal>
      </ContextMenu.Root>
      <Dialog.Root>
        <Dialog.Trigger>Edit profile</Dialog.Trigger>
        <Dialog.Portal>
          <Dialog.Overlay className="overlay" />
          <Dialog.Content>
            <Dialog.Title>Profile</Dialog.Title>
            <label>
              Name <input value={state.name} onChange={(event) => set("name", event.target.value)} />
            </label>
            <Dialog.Close onClick={() => set("action", "save")}>Save changes</Dialog.Close>
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
    </>
  );
}

function Page() {
  const [state, set] = usePageState(INITIAL);
  const choice = (key) => ({ value: state[key], onValueChange: (value) => set(key, value) });
  const toggle = (key) => ({ id: key, checked: state[key], onCheckedChange: (on) => set(key, on) });
  return (
    <>
      <style>{STYLE}</style>
      <CountrySelect {...choice("country")} />
      <div>
        <Checkbox.Root {...toggle("terms")}>
          <Checkbox.Indicator>✓</Checkbox.Indicator>
        </Checkbox.Root>
        <label htmlFor="terms">Terms</label>
        <Switch.Root {...toggle("alerts")}>
          <Switch.Thumb />
        </Switch.Root>
        <label htmlFor="alerts">Alerts</label>
      </div>
      <RadioGroup.Root aria-label="Size" {...choice("size")}>
        <RadioGroup.Item id="small" value="small" />
        <label htmlFor="small">Small</label>
        <RadioGroup.Item id="large" value="large" />
        <label htmlFor="large">Large</label>
      </RadioGroup.Root>
      <Slider.Root className="slider" {...choice("volume")}>
        <Slider.Track className="track">
          <Slider.Range />
        </Slider.Track>
        <Slider.Thumb className="thumb" aria-label="Volume" />
      </Slider.Root>
      <Tabs.Root {...choice("tab")}>
        <Tabs.List>
          <Tabs.Trigger value="home">Home</Tabs.Trigger>
          <Tabs.Trigger value="billing">Billing</Tabs.Trigger>
        </Tabs.List>
      </Tabs.Root>
      <Accordion.Root type="single" {...choice("section")}>
        <Accordion.Item value="shipping">
          <Accordion.Header>
            <Accordion.Trigger>Shipping</Accordion.Trigger>
          </Accordion.Header>
          <Accordion.Content>Three days.</Accordion.Content>
        </Accordion.Item>
      </Accordion.Root>
      <Overlays state={state} set={set} />
    </>
  );
}

export const page = (root) => mount(root, Page);

const openMenu = click(button("Options"));

export const cases = [
  pair("Select", select(combobox("Country"), "Norway"), { country: "no" }, QUICK),
  pair("Checkbox", check(checkbox("Terms")), { terms: true }),
  pair("Switch", uncheck(role("switch", "Alerts")), { alerts: false }, QUICK),
  pair("RadioGroup", check(radio("Large")), { size: "large" }),
  pair("Slider", fill(slider("Volume"), "70"), { volume: [70] }, QUICK),
  pair("Slider", press("ArrowRight", slider("Volume")), { volume: [31] }),
  pair("Tabs", click(role("tab", "Billing")), { tab: "billing" }, QUICK),
  pair("Accordion", click(button("Shipping")), { section: "shipping" }),
  pair("DropdownMenu", [openMenu, click(role("menuitem", "New tab"))], { action: "new tab" }),
  pair("DropdownMenu", [openMenu, check(role("menuitemcheckbox", "Show bookmarks"))], { bookmarks: true }),
  pair(
    "ContextMenu",
    [rightClick(button("report.pdf")), click(role("menuitem", "Rename"))],
    { action: "rename" },
    QUICK,
  ),
  pair(
    "Dialog",
    [click(button("Edit profile")), fill(textbox("Name"), "Ann"), click(button("Save changes"))],
    { name: "Ann", action: "save" },
    QUICK,
  ),
];
