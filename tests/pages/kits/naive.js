import naive from "naive-ui";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { COUNTRIES, TOPPINGS } from "../widgets/choices.js";
import { report } from "../widgets/report.js";

const template = `
  <n-form style="width: 400px">
    <n-form-item label="Country"><n-select :options="countries" @update:value="report('select', $event)" /></n-form-item>
    <n-form-item label="Toppings">
      <n-select multiple :options="toppings" @update:value="report('multiselect', [...$event])" />
    </n-form-item>
    <n-form-item label="Guests"><n-input-number :default-value="2" @update:value="report('number', $event)" /></n-form-item>
    <n-form-item label="Arrival"><n-date-picker @update:value="report('day', new Date($event).getDate())" /></n-form-item>
    <n-form-item label="Email alerts"><n-switch :default-value="true" @update:value="report('switch', $event)" /></n-form-item>
    <n-checkbox @update:checked="report('checkbox', $event)">Accept terms</n-checkbox>
    <n-radio-group v-model:value="delivery" @update:value="report('radio', $event)">
      <n-radio v-for="name in ['Post', 'Pickup']" :value="name">{{ name }}</n-radio>
    </n-radio-group>
  </n-form>
  <n-tabs default-value="account">
    <n-tab-pane name="account" tab="Account">Your account is in good order.</n-tab-pane>
    <n-tab-pane name="devices" tab="Devices"><n-button @click="report('tabs', 'forgotten')">Forget devices</n-button></n-tab-pane>
  </n-tabs>
  <n-dropdown trigger="click" :options="commands" @select="report('menu', $event); isRenaming = $event === 'Rename'">
    <n-button>Project</n-button>
  </n-dropdown>
  <n-modal preset="dialog" title="Rename the project" v-model:show="isRenaming">
    <label>New name <n-input v-model:value="name" /></label>
    <n-button @click="report('dialog', name)">Apply</n-button>
  </n-modal>
  <n-popconfirm positive-text="Yes" @positive-click="report('confirm', 'deleted')">
    <template #trigger><n-button>Delete</n-button></template>
    Delete the account?
  </n-popconfirm>
  <n-data-table :columns="columns" :data="rows" @update:checked-row-keys="report('rows', [...$event])" />
  <n-pagination :page-count="8" @update:page="report('pagination', $event)" />`;

const choices = (names) => names.map((name) => ({ label: name, value: name, key: name }));

const data = () => ({
  countries: choices(COUNTRIES),
  toppings: choices(TOPPINGS),
  commands: choices(["Duplicate", "Rename", "Archive"]),
  columns: [{ type: "selection" }, { title: "Market", key: "label" }],
  rows: choices(COUNTRIES.slice(0, 4)),
  delivery: "Post",
  isRenaming: false,
  name: "Untitled",
});

createApp({ template, data, methods: { report } }).use(naive).mount("#root");
