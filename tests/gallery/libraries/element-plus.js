// Element Plus, bound to a reactive Vue object.

import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp, reactive } from "vue/dist/vue.esm-bundler.js";
import {
  check,
  checkbox,
  combobox,
  fill,
  fillAndCommit,
  pair,
  QUICK,
  radio,
  role,
  SAMPLE_FILE,
  select,
  selectAlso,
  slider,
  textbox,
  type,
  uncheck,
  upload,
  uploadButton,
} from "../support/cases.js";
import { COUNTRIES, ROOMS, TOPPINGS } from "../support/options.js";

const TEMPLATE = `
  <el-form :model="form" label-width="auto">
    <el-form-item label="Name"><el-input v-model="form.name" clearable /></el-form-item>
    <el-form-item label="Guests"><el-input-number v-model="form.guests" :min="1" :max="10" /></el-form-item>
    <el-form-item label="Country">
      <el-select v-model="form.country">
        <el-option v-for="it in COUNTRIES" :key="it.value" :label="it.label" :value="it.value" />
      </el-select>
    </el-form-item>
    <el-form-item label="Toppings">
      <el-select v-model="form.toppings" multiple>
        <el-option v-for="it in TOPPINGS" :key="it.value" :label="it.label" :value="it.value" />
      </el-select>
    </el-form-item>
    <el-form-item label="Room"><el-select-v2 v-model="form.room" :options="ROOMS" filterable /></el-form-item>
    <el-form-item label="Start">
      <el-date-picker v-model="form.start" value-format="YYYY-MM-DD" />
    </el-form-item>
    <el-form-item><el-checkbox v-model="form.terms" label="Terms" /></el-form-item>
    <el-form-item label="Alerts"><el-switch v-model="form.alerts" /></el-form-item>
    <el-form-item label="Size">
      <el-radio-group v-model="form.size">
        <el-radio value="small">Small</el-radio>
        <el-radio value="large">Large</el-radio>
      </el-radio-group>
    </el-form-item>
    <el-form-item label="Volume"><el-slider v-model="form.volume" /></el-form-item>
    <el-form-item label="Tags"><el-input-tag v-model="form.tags" /></el-form-item>
    <el-upload :auto-upload="false" :on-change="(file) => (form.file = file.name)">
      <el-button>Click to upload</el-button>
    </el-upload>
  </el-form>`;

export function page(root) {
  const form = reactive({
    name: "Bob",
    guests: 1,
    country: "dk",
    toppings: [1],
    room: null,
    start: null,
    terms: false,
    alerts: true,
    size: "small",
    volume: 30,
    tags: [],
    file: null,
  });
  const setup = () => ({ form, COUNTRIES, ROOMS, TOPPINGS });
  createApp({ template: TEMPLATE, setup }).use(ElementPlus).mount(root);
  window.readState = () => JSON.parse(JSON.stringify(form));
}

export const cases = [
  pair("Input", fill(textbox("Name"), "Ann"), { name: "Ann" }),
  pair("emptied Input", fill(textbox("Name"), ""), { name: "" }),
  pair("InputNumber", fill(role("spinbutton", "Guests"), "4"), { guests: 4 }),
  pair("Select", select(combobox("Country"), "Norway"), { country: "no" }),
  pair(
    "multiple Select",
    selectAlso(combobox("Toppings"), "Olives", ["Cheese"]),
    { toppings: [1, 3] },
    QUICK,
  ),
  pair("virtual Select with search", select(combobox("Room"), "Room 250"), { room: 250 }),
  pair("DatePicker", fillAndCommit(combobox("Start"), "2030-03-17"), { start: "2030-03-17" }),
  pair("Checkbox", check(checkbox("Terms")), { terms: true }, QUICK),
  pair("Switch", uncheck(role("switch", "Alerts")), { alerts: false }),
  pair("Radio", check(radio("Large")), { size: "large" }),
  pair("Slider", fill(slider("Volume"), "70"), { volume: 70 }),
  pair("InputTag", type(textbox("Tags"), "urgent\n"), { tags: ["urgent"] }),
  pair("Upload", upload(uploadButton("Click to upload")), { file: SAMPLE_FILE }),
];
