import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { COUNTRIES, TOPPINGS } from "../widgets/choices.js";
import { report } from "../widgets/report.js";

const template = `
  <el-form style="width: 400px">
    <el-form-item label="Country">
      <el-select v-model="country" @change="report('select', $event)">
        <el-option v-for="name in COUNTRIES" :value="name" />
      </el-select>
    </el-form-item>
    <el-form-item label="Toppings">
      <el-select multiple v-model="toppings" @change="report('multiselect', [...$event])">
        <el-option v-for="name in TOPPINGS" :value="name" />
      </el-select>
    </el-form-item>
    <el-form-item label="Guests"><el-input-number v-model="guests" @change="report('number', $event)" /></el-form-item>
    <el-form-item label="Arrival"><el-date-picker v-model="arrival" @change="report('day', $event.getDate())" /></el-form-item>
    <el-form-item label="Email alerts"><el-switch v-model="alerts" @change="report('switch', $event)" /></el-form-item>
    <el-checkbox v-model="terms" @change="report('checkbox', $event)">Accept terms</el-checkbox>
    <el-radio-group v-model="delivery" @change="report('radio', $event)">
      <el-radio v-for="name in ['Post', 'Pickup']" :value="name">{{ name }}</el-radio>
    </el-radio-group>
    <el-slider aria-label="Volume" :step="10" v-model="volume" @input="report('slider', $event)" />
  </el-form>
  <el-tabs model-value="account">
    <el-tab-pane name="account" label="Account">Your account is in good order.</el-tab-pane>
    <el-tab-pane name="devices" label="Devices"><el-button @click="report('tabs', 'forgotten')">Forget devices</el-button></el-tab-pane>
  </el-tabs>
  <el-collapse accordion>
    <el-collapse-item v-for="name in ['Billing', 'Shipping']" :title="name">
      <el-button @click="report('accordion', name)">Reset {{ name }}</el-button>
    </el-collapse-item>
  </el-collapse>
  <el-dropdown trigger="click" @command="report('menu', $event); isRenaming = $event === 'Rename'">
    <el-button>Project</el-button>
    <template #dropdown>
      <el-dropdown-menu>
        <el-dropdown-item v-for="item in ['Duplicate', 'Rename', 'Archive']" :command="item">{{ item }}</el-dropdown-item>
      </el-dropdown-menu>
    </template>
  </el-dropdown>
  <el-dialog title="Rename the project" v-model="isRenaming">
    <label>New name <el-input v-model="name" /></label>
    <el-button @click="report('dialog', name)">Apply</el-button>
  </el-dialog>
  <el-popconfirm title="Delete the account?" @confirm="report('confirm', 'deleted')">
    <template #reference><el-button>Delete</el-button></template>
  </el-popconfirm>
  <el-tree :data="[{label: 'Music', children: [{label: 'Jazz'}]}]" @node-click="report('tree', $event.label)" />
  <el-table :data="rows" @selection-change="report('rows', $event.map((row) => row.country))">
    <el-table-column type="selection" />
    <el-table-column prop="country" label="Market" />
  </el-table>
  <el-pagination layout="prev, pager, next" :total="80" @current-change="report('pagination', $event)" />`;

const data = () => ({
  COUNTRIES,
  TOPPINGS,
  rows: COUNTRIES.slice(0, 4).map((country) => ({ country })),
  country: "",
  toppings: [],
  guests: 2,
  arrival: null,
  alerts: true,
  terms: false,
  delivery: "Post",
  volume: 30,
  isRenaming: false,
  name: "Untitled",
});

createApp({ template, data, methods: { report } }).use(ElementPlus).mount("#root");
