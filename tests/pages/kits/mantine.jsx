import * as Mantine from "@mantine/core";
import "@mantine/core/styles.css";
import { useState } from "react";
import { COUNTRIES, TOPPINGS } from "../widgets/choices.js";
import { show } from "../widgets/react.jsx";
import { report } from "../widgets/report.js";

/** @param {string} name */
const reporter = (name) => (/** @type {unknown} */ value) => report(name, value);

function Fields() {
  return (
    <>
      <Mantine.Select label="Country" data={COUNTRIES} onChange={reporter("select")} />
      <Mantine.MultiSelect label="Toppings" data={TOPPINGS} onChange={reporter("multiselect")} />
      <Mantine.NumberInput label="Guests" defaultValue={2} onChange={reporter("number")} />
      <Mantine.Checkbox label="Accept terms" onChange={(event) => report("checkbox", event.target.checked)} />
      <Mantine.Switch label="Email alerts" defaultChecked onChange={(event) => report("switch", event.target.checked)} />
      <Mantine.SegmentedControl data={["Post", "Pickup"]} onChange={reporter("radio")} />
      <Mantine.Slider thumbLabel="Volume" step={10} defaultValue={30} onChange={reporter("slider")} />
      <Mantine.Pagination total={8} onChange={reporter("pagination")} />
    </>
  );
}

function Panels() {
  const { Accordion, Button, Tabs } = Mantine;
  return (
    <>
      <Tabs defaultValue="account">
        <Tabs.List>
          <Tabs.Tab value="account">Account</Tabs.Tab>
          <Tabs.Tab value="devices">Devices</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="account">Your account is in good order.</Tabs.Panel>
        <Tabs.Panel value="devices"><Button onClick={() => report("tabs", "forgotten")}>Forget devices</Button></Tabs.Panel>
      </Tabs>
      <Accordion>
        {["Billing", "Shipping"].map((name) => (
          <Accordion.Item key={name} value={name}>
            <Accordion.Control>{name}</Accordion.Control>
            <Accordion.Panel><Button onClick={() => report("accordion", name)}>Reset {name}</Button></Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
    </>
  );
}

function Project() {
  const { Button, Menu, Modal, TextInput } = Mantine;
  const [isRenaming, setRenaming] = useState(false);
  const [name, setName] = useState("Untitled");
  const choose = (/** @type {string} */ item) => {
    report("menu", item);
    setRenaming(item === "Rename");
  };
  return (
    <>
      <Menu>
        <Menu.Target><Button>Project</Button></Menu.Target>
        <Menu.Dropdown>
          {["Duplicate", "Rename", "Archive"].map((item) => <Menu.Item key={item} onClick={() => choose(item)}>{item}</Menu.Item>)}
        </Menu.Dropdown>
      </Menu>
      <Modal title="Rename the project" opened={isRenaming} onClose={() => setRenaming(false)}>
        <TextInput label="New name" value={name} onChange={(event) => setName(event.target.value)} />
        <Button onClick={() => report("dialog", name)}>Apply</Button>
      </Modal>
    </>
  );
}

function Page() {
  return (
    <Mantine.MantineProvider>
      <Mantine.Stack w={400}><Fields /><Panels /><Project /></Mantine.Stack>
    </Mantine.MantineProvider>
  );
}

show(Page);
