// A Streamlit application, judged by the values that its script receives on the server.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startPython } from "../runner/python.js";
import {
  check,
  checkbox,
  combobox,
  fill,
  fillAndCommit,
  pair,
  select,
  slider,
  textbox,
} from "../support/cases.js";

// Streamlit fetches the code of each kind of widget after the script has run.
const HAS_WIDGETS = `["stSlider", "stTextInput", "stSelectbox", "stCheckbox"]
  .every((id) => document.querySelector("[data-testid=" + id + "]"))`;

export async function serve() {
  const { origin, directory, stop } = await startPython((port) => [
    ...["-m", "streamlit", "run", join(import.meta.dirname, "streamlit_app.py")],
    `--server.port=${port}`,
    "--server.address=127.0.0.1",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.gatherUsageStats=false",
  ]);
  let visit = 0;
  async function readState(driver) {
    const file = join(directory, `${visit}.json`);
    if (!existsSync(file) || !(await driver.evaluate(HAS_WIDGETS))) return null;
    return JSON.parse(readFileSync(file, "utf8"));
  }
  return { url: () => `${origin}/?visit=${++visit}`, readState, stop };
}

// The slider's name has its value in it too.
const volume = slider("Volume", { locator: (page) => page.getByRole("slider", { name: "Volume" }) });

const setVolume = fill(volume, "70");
const setName = fillAndCommit(textbox("Name"), "Ann");
const setCountry = select(combobox("Country"), "Norway");
const acceptTerms = check(checkbox("Terms"));

export const cases = [
  pair("slider", setVolume, { volume: 70 }),
  pair("text input", setName, { name: "Ann" }),
  pair("select box", setCountry, { country: "Norway" }),
  pair("checkbox", acceptTerms, { terms: true }),
  pair("whole form", [setVolume, setName, setCountry, acceptTerms], {
    volume: 70,
    name: "Ann",
    country: "Norway",
    terms: true,
  }),
];
