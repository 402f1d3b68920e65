import $ from "jquery";
import "jquery-ui/dist/themes/base/jquery-ui.css";
import { COUNTRIES } from "./choices.js";
import { report, save } from "./report.js";

// jQuery UI looks for a global.
Object.assign(window, { jQuery: $ });
await import("jquery-ui/dist/jquery-ui.js");

$("#autocomplete").autocomplete({ source: COUNTRIES, select: (_, ui) => report("autocomplete", ui.item.value) });
$("#datepicker").datepicker({ defaultDate: "01/15/2030", onSelect: (date) => report("datepicker", date) });
$("#spinner").spinner({ spin: (_, ui) => report("spinner", ui.value) });
$("#selectmenu").selectmenu({ change: (_, ui) => report("selectmenu", ui.item.value) });
$("#checkbox").checkboxradio().on("change", (event) => report("checkbox", event.target.checked));
$("#slider").slider({ value: 30, step: 10, change: (_, ui) => report("slider", ui.value) });
$("#accordion").accordion().on("click", "button", (event) => report("accordion", event.target.textContent));
$("#tabs").tabs().on("click", "button", () => report("tabs", "forgotten"));
$("#menu").menu({ select: (_, ui) => report("menu", ui.item.children("div").text()) });
$("#tooltip").tooltip({ open: () => report("tooltip", "shown") });
$("#selectable").selectable({ selected: (_, ui) => report("selectable", ui.selected.textContent) });
$("#card").draggable();
$("#bin").droppable({ drop: (_, ui) => report("droppable", ui.draggable.text()) });

const order = () => $("#sortable li").toArray().map((item) => item.textContent);
$("#sortable").sortable({ stop: () => report("sortable", order()) });

const buttons = { Apply: () => report("dialog", $("#dialog input").val()) };
$("#dialog").dialog({ autoOpen: false, modal: true, show: "fold", buttons });
$("#rename").on("click", () => $("#dialog").dialog("open"));

$("#book").on("click", async () => {
  const booking = { country: $("#autocomplete").val(), arrival: $("#datepicker").val(), room: $("#selectmenu").val() };
  $("#result").text(await save(booking));
});
