import { DataGrid } from "@mui/x-data-grid";
import { useState } from "react";
import { COUNTRIES } from "./choices.js";
import { show, useReported } from "./react.jsx";
import { report, save } from "./report.js";

const ROWS = Array.from({ length: 300 }, (_, index) => ({
  id: index + 1,
  order: `Order ${index + 1}`,
  country: COUNTRIES[index % COUNTRIES.length],
  total: (index * 37) % 1009,
}));

const COLUMNS = [
  { field: "order", headerName: "Order", width: 200 },
  { field: "country", headerName: "Country", width: 200, editable: true },
  { field: "total", headerName: "Total", width: 200, type: "number" },
];

function Orders() {
  const [selected, setSelected] = useReported("selection", []);
  const [message, setMessage] = useState("");
  const edited = (/** @type {(typeof ROWS)[0]} */ row) => {
    report("edit", [row.id, row.country]);
    return row;
  };
  return (
    <>
      <button onClick={async () => setMessage(await save({ selected }))}>Ship selected</button>
      <output id="result">{message}</output>
      <div style={{ height: 480 }}>
        <DataGrid
          rows={ROWS}
          columns={COLUMNS}
          showToolbar
          checkboxSelection
          disableRowSelectionOnClick
          disableRowSelectionExcludeModel
          processRowUpdate={edited}
          onRowSelectionModelChange={(model) => setSelected([...model.ids])}
          onSortModelChange={([sort]) => report("sort", sort)}
          onPaginationModelChange={(model) => report("page", model.page)}
          onFilterModelChange={(model) => report("search", model.quickFilterValues)}
        />
      </div>
    </>
  );
}

show(Orders);
