// Material UI and its date picker, as controlled React components.

import * as Mui from "@mui/material";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { useState } from "react";
import {
  button,
  check,
  checkbox,
  click,
  combobox,
  fill,
  pair,
  QUICK,
  radio,
  role,
  SAMPLE_FILE,
  select,
  selectAlso,
  slider,
  text,
  textbox,
  type,
  uncheck,
  upload,
} from "../support/cases.js";
import { COUNTRIES, TOPPINGS } from "../support/options.js";
import { mount, usePageState } from "../support/react.jsx";

const INITIAL = {
  name: "Bob",
  notes: "",
  country: "dk",
  toppings: [],
  city: null,
  tags: ["Red"],
  terms: false,
  alerts: true,
  size: "small",
  volume: 30,
  rating: 1,
  tab: "home",
  align: "left",
  date: "2030-03-10",
  file: null,
  action: null,
};

const VISUALLY_HIDDEN = {
  clipPath: "inset(50%)",
  height: 1,
  width: 1,
  position: "absolute",
  bottom: 0,
  left: 0,
};

function Select({ label, options, ...props }) {
  return (
    <Mui.FormControl>
      <Mui.InputLabel id={`${label}-label`}>{label}</Mui.InputLabel>
      <Mui.Select labelId={`${label}-label`} label={label} {...props}>
        {options.map((it) => (
          <Mui.MenuItem key={it.value} value={it.value}>
            {it.label}
          </Mui.MenuItem>
        ))}
      </Mui.Select>
    </Mui.FormControl>
  );
}

function Autocomplete({ label, ...props }) {
  return (
    <Mui.Autocomplete {...props} renderInput={(params) => <Mui.TextField {...params} label={label} />} />
  );
}

function Menu({ onChoose }) {
  const [anchor, setAnchor] = useState(null);
  function choose(action) {
    onChoose(action);
    setAnchor(null);
  }
  return (
    <>
      <Mui.Button aria-haspopup="true" onClick={(event) => setAnchor(event.currentTarget)}>
        Account
      </Mui.Button>
      <Mui.Menu anchorEl={anchor} open={Boolean(anchor)} onClose={() => setAnchor(null)}>
        <Mui.MenuItem onClick={() => choose("profile")}>Profile</Mui.MenuItem>
        <Mui.MenuItem onClick={() => choose("logout")}>Logout</Mui.MenuItem>
      </Mui.Menu>
    </>
  );
}

function Page() {
  const [state, set] = usePageState(INITIAL);
  const field = (key) => ({ value: state[key], onChange: (event) => set(key, event.target.value) });
  const toggle = (key) => ({ checked: state[key], onChange: (event) => set(key, event.target.checked) });
  const choice = (key) => ({ value: state[key], onChange: (_, value) => set(key, value) });
  return (
    <Mui.Stack spacing={2}>
      <Mui.TextField label="Name" {...field("name")} />
      <Mui.TextField label="Notes" multiline {...field("notes")} />
      <Select label="Country" options={COUNTRIES} {...field("country")} />
      <Select label="Toppings" options={TOPPINGS} multiple {...field("toppings")} />
      <Autocomplete label="City" options={["Bergen", "Oslo", "Tromsø"]} {...choice("city")} />
      <Autocomplete label="Tags" options={["Red", "Green", "Blue"]} multiple {...choice("tags")} />
      <Mui.FormControlLabel label="Terms" control={<Mui.Checkbox {...toggle("terms")} />} />
      <Mui.FormControlLabel label="Alerts" control={<Mui.Switch {...toggle("alerts")} />} />
      <Mui.RadioGroup row {...choice("size")}>
        <Mui.FormControlLabel value="small" label="Small" control={<Mui.Radio />} />
        <Mui.FormControlLabel value="large" label="Large" control={<Mui.Radio />} />
      </Mui.RadioGroup>
      <Mui.Slider aria-label="Volume" {...choice("volume")} />
      <div>
        <Mui.Rating name="rating" {...choice("rating")} />
      </div>
      <Mui.Tabs {...choice("tab")}>
        <Mui.Tab value="home" label="Home" />
        <Mui.Tab value="billing" label="Billing" />
      </Mui.Tabs>
      <Mui.ToggleButtonGroup exclusive {...choice("align")}>
        <Mui.ToggleButton value="left">Left</Mui.ToggleButton>
        <Mui.ToggleButton value="right">Right</Mui.ToggleButton>
      </Mui.ToggleButtonGroup>
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker
          label="Start"
          defaultValue={dayjs(INITIAL.date)}
          onChange={(date) => set("date", date?.format("YYYY-MM-DD") ?? null)}
        />
      </LocalizationProvider>
      <Mui.Button component="label" role={undefined} tabIndex={-1}>
        Upload files
        <input
          type="file"
          style={VISUALLY_HIDDEN}
          onChange={(event) => set("file", event.target.files[0].name)}
        />
      </Mui.Button>
      <Menu onChoose={(action) => set("action", action)} />
    </Mui.Stack>
  );
}

export const page = (root) => mount(root, Page);

const CHOOSE_DATE = "Choose date, selected date is Mar 10, 2030";

export const cases = [
  pair("TextField", fill(textbox("Name"), "Ann"), { name: "Ann" }, QUICK),
  pair("multiline TextField", type(textbox("Notes"), "One\nTwo"), { notes: "One\nTwo" }),
  pair("Select", select(combobox("Country"), "Norway"), { country: "no" }, QUICK),
  pair("multiple Select", select(combobox("Toppings"), "Cheese", "Olives"), { toppings: [1, 3] }),
  pair("Autocomplete", select(combobox("City"), "Oslo"), { city: "Oslo" }, QUICK),
  pair("Autocomplete", [fill(combobox("City"), "Os"), click(role("option", "Oslo"))], { city: "Oslo" }),
  pair("multiple Autocomplete", selectAlso(combobox("Tags"), "Blue", ["Red"]), { tags: ["Red", "Blue"] }),
  pair("Checkbox", check(checkbox("Terms")), { terms: true }),
  pair("Switch", uncheck(role("switch", "Alerts")), { alerts: false }),
  pair("Radio", check(radio("Large")), { size: "large" }),
  pair("Slider", fill(slider("Volume"), "70"), { volume: 70 }),
  pair("Rating", check(radio("4 Stars")), { rating: 4 }, QUICK),
  pair("Tabs", click(role("tab", "Billing")), { tab: "billing" }),
  pair("ToggleButton", click(button("Right")), { align: "right" }),
  pair("DatePicker's year", fill(role("spinbutton", "Year"), "2031"), { date: "2031-03-10" }),
  pair("DatePicker's calendar", [click(button(CHOOSE_DATE)), click(role("gridcell", "17"))], {
    date: "2030-03-17",
  }),
  pair("upload Button", upload(text("Upload files")), { file: SAMPLE_FILE }),
  pair("Menu", [click(button("Account")), click(role("menuitem", "Logout"))], { action: "logout" }),
];
