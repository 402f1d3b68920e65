import * as Ant from "antd";
import { useState } from "react";
import { COUNTRIES, TOPPINGS } from "../widgets/choices.js";
import { show } from "../widgets/react.jsx";
import { report } from "../widgets/report.js";

/** @param {string[]} names */
const options = (names) => names.map((value) => ({ value, label: value }));

/** @param {string} name */
const reporter = (name) => (/** @type {unknown} */ value) => report(name, value);

function Fields() {
  const { Item } = Ant.Form;
  return (
    <Ant.Form style={{ width: 400 }} initialValues={{ alerts: true, delivery: "Post", guests: 2 }}>
      <Item label="Country" name="country"><Ant.Select options={options(COUNTRIES)} onChange={reporter("select")} /></Item>
      <Item label="Toppings" name="toppings">
        <Ant.Select mode="multiple" options={options(TOPPINGS)} onChange={reporter("multiselect")} />
      </Item>
      <Item label="Guests" name="guests"><Ant.InputNumber onChange={reporter("number")} /></Item>
      <Item label="Arrival" name="arrival"><Ant.DatePicker onChange={(date) => report("day", date.date())} /></Item>
      <Item label="Email alerts" name="alerts"><Ant.Switch onChange={reporter("switch")} /></Item>
      <Item label="Delivery" name="delivery">
        <Ant.Radio.Group optionType="button" options={["Post", "Pickup"]} onChange={(event) => report("radio", event.target.value)} />
      </Item>
      <Ant.Checkbox onChange={(event) => report("checkbox", event.target.checked)}>Accept terms</Ant.Checkbox>
      <Ant.Slider ariaLabelForHandle="Volume" step={10} defaultValue={30} onChange={reporter("slider")} />
    </Ant.Form>
  );
}

function Panels() {
  const forget = <Ant.Button onClick={() => report("tabs", "forgotten")}>Forget devices</Ant.Button>;
  const tabs = [
    { key: "account", label: "Account", children: "Your account is in good order." },
    { key: "devices", label: "Devices", children: forget },
  ];
  const sections = ["Billing", "Shipping"].map((label) => ({
    key: label,
    label,
    children: <Ant.Button onClick={() => report("accordion", label)}>Reset {label}</Ant.Button>,
  }));
  return (
    <>
      <Ant.Tabs items={tabs} />
      <Ant.Collapse accordion items={sections} />
    </>
  );
}

function Project() {
  const [isRenaming, setRenaming] = useState(false);
  const [name, setName] = useState("Untitled");
  const items = ["Duplicate", "Rename", "Archive"].map((label) => ({ key: label, label }));
  const choose = (/** @type {{key: string}} */ { key }) => {
    report("menu", key);
    setRenaming(key === "Rename");
  };
  return (
    <Ant.Space>
      <Ant.Dropdown trigger={["click"]} menu={{ items, onClick: choose }}><Ant.Button>Project</Ant.Button></Ant.Dropdown>
      <Ant.Modal title="Rename the project" open={isRenaming} okText="Apply" onOk={() => report("dialog", name)}>
        <label>New name <Ant.Input value={name} onChange={(event) => setName(event.target.value)} /></label>
      </Ant.Modal>
      <Ant.Popconfirm title="Delete the account?" okText="Yes" onConfirm={() => report("confirm", "deleted")}>
        <Ant.Button>Delete</Ant.Button>
      </Ant.Popconfirm>
    </Ant.Space>
  );
}

function Collections() {
  const rows = COUNTRIES.map((country) => ({ key: country, country }));
  const music = [{ key: "Music", title: "Music", children: [{ key: "Jazz", title: "Jazz" }] }];
  return (
    <>
      <Ant.Tree treeData={music} onSelect={([key]) => report("tree", key)} />
      <Ant.Table
        dataSource={rows}
        columns={[{ title: "Market", dataIndex: "country" }]}
        rowSelection={{ onChange: reporter("rows") }}
        pagination={{ pageSize: 4, onChange: reporter("pagination") }}
      />
    </>
  );
}

show(Fields, Panels, Project, Collections);
