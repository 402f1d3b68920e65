import Aura from "@primeuix/themes/aura";
import * as prime from "primevue";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { COUNTRIES, TOPPINGS } from "../widgets/choices.js";
import { report } from "../widgets/report.js";

const template = `
  <div style="display: grid; gap: 12px; width: 400px">
    <span id="country">Country</span>
    <Select aria-labelledby="country" :options="COUNTRIES" v-model="country" @change="report('select', $event.value)" />
    <span id="toppings">Toppings</span>
    <MultiSelect aria-labelledby="toppings" :options="TOPPINGS" v-model="toppings" @change="report('multiselect', [...$event.value])" />
    <label for="guests">Guests</label>
    <InputNumber input-id="guests" v-model="guests" @value-change="report('number', $event)" />
    <label for="arrival">Arrival</label>
    <DatePicker input-id="arrival" v-model="arrival" @date-select="report('day', $event.getDate())" />
    <label>Email alerts <ToggleSwitch v-model="alerts" @value-change="report('switch', $event)" /></label>
    <label><Checkbox binary v-model="terms" @value-change="report('checkbox', $event)" /> Accept terms</label>
    <label v-for="name in ['Post', 'Pickup']">
      <RadioButton :value="name" v-model="delivery" @value-change="report('radio', $event)" /> {{ name }}
    </label>
    <Slider aria-label="Volume" :step="10" v-model="volume" @change="report('slider', $event)" />
  </div>
  <Tabs value="account">
    <TabList><Tab value="account">Account</Tab><Tab value="devices">Devices</Tab></TabList>
    <TabPanels>
      <TabPanel value="account">Your account is in good order.</TabPanel>
      <TabPanel value="devices"><Button label="Forget devices" @click="report('tabs', 'forgotten')" /></TabPanel>
    </TabPanels>
  </Tabs>
  <Accordion>
    <AccordionPanel v-for="name in ['Billing', 'Shipping']" :value="name">
      <AccordionHeader>{{ name }}</AccordionHeader>
      <AccordionContent><Button :label="'Reset ' + name" @click="report('accordion', name)" /></AccordionContent>
    </AccordionPanel>
  </Accordion>
  <Button label="Project" @click="$refs.menu.toggle($event)" />
  <Menu ref="menu" popup :model="commands" />
  <Dialog modal header="Rename the project" v-model:visible="isRenaming">
    <label>New name <InputText v-model="name" /></label>
    <Button label="Apply" @click="report('dialog', name)" />
  </Dialog>
  <Tree :value="branches" selection-mode="single" @node-select="report('tree', $event.label)" />
  <DataTable :value="rows" v-model:selection="chosen" @update:selection="report('rows', $event.map((row) => row.country))">
    <Column selection-mode="multiple" />
    <Column field="country" header="Market" />
  </DataTable>
  <Paginator :rows="10" :total-records="80" @page="report('pagination', $event.page + 1)" />`;

function data() {
  const run = ({ item }) => {
    report("menu", item.label);
    this.isRenaming = item.label === "Rename";
  };
  return {
    COUNTRIES,
    TOPPINGS,
    commands: ["Duplicate", "Rename", "Archive"].map((label) => ({ label, command: run })),
    branches: [{ key: "music", label: "Music", children: [{ key: "jazz", label: "Jazz" }] }],
    rows: COUNTRIES.slice(0, 4).map((country) => ({ country })),
    chosen: [],
    country: null,
    toppings: [],
    guests: 2,
    arrival: null,
    alerts: true,
    terms: false,
    delivery: "Post",
    volume: 30,
    isRenaming: false,
    name: "Untitled",
  };
}

createApp({ template, data, components: { ...prime }, methods: { report } })
  .use(prime.Config, { theme: { preset: Aura } })
  .mount("#root");
