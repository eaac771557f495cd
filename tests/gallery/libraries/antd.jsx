// Ant Design, in a Form that holds the values.

import * as Ant from "antd";
import { useEffect } from "react";
import {
  check,
  checkbox,
  click,
  combobox,
  fill,
  fillAndCommit,
  pair,
  QUICK,
  radio,
  role,
  SAMPLE_FILE,
  select,
  slider,
  text,
  textbox,
  uncheck,
  upload,
  uploadButton,
} from "../support/cases.js";
import { COUNTRIES, ROOMS, TOPPINGS } from "../support/options.js";
import { mount } from "../support/react.jsx";

const INITIAL = {
  name: "Bob",
  guests: 1,
  country: "dk",
  size: "small",
  volume: 30,
  alerts: true,
  view: "Daily",
};

const PLACES = [
  { value: "europe", label: "Europe", children: [{ value: "oslo", label: "Oslo" }] },
  { value: "asia", label: "Asia", children: [{ value: "tokyo", label: "Tokyo" }] },
];

const TEAMS = [{ value: "all", title: "Everyone", children: [{ value: "sales", title: "Sales" }] }];

function Page() {
  const [form] = Ant.Form.useForm();
  useEffect(() => {
    window.readState = () => {
      const { start, files, ...values } = form.getFieldsValue();
      const dated = { ...values, start: start?.format("YYYY-MM-DD"), file: files?.[0]?.name };
      return JSON.parse(JSON.stringify(dated));
    };
  }, [form]);
  const { Item } = Ant.Form;
  return (
    <Ant.Form form={form} name="order" initialValues={INITIAL} colon={false}>
      <Item label="Name" name="name">
        <Ant.Input />
      </Item>
      <Item label="Guests" name="guests">
        <Ant.InputNumber min={1} max={10} />
      </Item>
      <Item label="Country" name="country">
        <Ant.Select options={COUNTRIES} />
      </Item>
      <Item label="Room" name="room">
        <Ant.Select showSearch={{ optionFilterProp: "label" }} options={ROOMS} />
      </Item>
      <Item label="Toppings" name="toppings">
        <Ant.Select mode="multiple" options={TOPPINGS} />
      </Item>
      <Item label="Team" name="team">
        <Ant.TreeSelect treeData={TEAMS} treeDefaultExpandAll />
      </Item>
      <Item label="Place" name="place">
        <Ant.Cascader options={PLACES} />
      </Item>
      <Item label="Start" name="start">
        <Ant.DatePicker />
      </Item>
      <Item name="terms" valuePropName="checked">
        <Ant.Checkbox>Terms</Ant.Checkbox>
      </Item>
      <Item label="Alerts" name="alerts">
        <Ant.Switch />
      </Item>
      <Item label="Size" name="size">
        <Ant.Radio.Group>
          <Ant.Radio.Button value="small">Small</Ant.Radio.Button>
          <Ant.Radio.Button value="large">Large</Ant.Radio.Button>
        </Ant.Radio.Group>
      </Item>
      <Item label="Volume" name="volume">
        <Ant.Slider />
      </Item>
      <Item label="View" name="view">
        <Ant.Segmented options={["Daily", "Weekly"]} />
      </Item>
      <Item name="files" valuePropName="fileList" getValueFromEvent={(event) => event.fileList}>
        <Ant.Upload beforeUpload={() => false}>
          <Ant.Button>Click to upload</Ant.Button>
        </Ant.Upload>
      </Item>
    </Ant.Form>
  );
}

export const page = (root) => mount(root, Page);

// The form's label does not name the slider's handle.
const volume = slider("Volume", { line: /role=slider/, locator: (page) => page.getByRole("slider") });
const menuItem = (name) => text(name, { role: "menuitemcheckbox" });

export const cases = [
  pair("Input", fill(textbox("Name"), "Ann"), { name: "Ann" }),
  pair("InputNumber", fill(role("spinbutton", "Guests"), "4"), { guests: 4 }, QUICK),
  pair("Select", select(combobox("Country"), "Norway"), { country: "no" }, QUICK),
  pair("virtual Select with search", select(combobox("Room"), "Room 250"), { room: 250 }),
  pair("multiple Select", select(combobox("Toppings"), "Cheese", "Olives"), { toppings: [1, 3] }),
  pair("TreeSelect", select(combobox("Team"), "Sales"), { team: "sales" }),
  pair("Cascader", [click(combobox("Place")), click(menuItem("Asia")), click(menuItem("Tokyo"))], {
    place: ["asia", "tokyo"],
  }),
  pair("DatePicker", fillAndCommit(textbox("Start"), "2030-03-17"), { start: "2030-03-17" }, QUICK),
  pair("Checkbox", check(checkbox("Terms")), { terms: true }),
  pair("Switch", uncheck(role("switch", "Alerts")), { alerts: false }),
  pair("Radio.Button", check(radio("Large")), { size: "large" }),
  pair("Slider", fill(volume, "70"), { volume: 70 }),
  pair("Segmented", click(text("Weekly")), { view: "Weekly" }),
  pair("Upload", upload(uploadButton("Click to upload")), { file: SAMPLE_FILE }, QUICK),
];
