import * as Mui from "@mui/material";
import { useState } from "react";
import { COUNTRIES, TOPPINGS } from "./choices.js";
import { show, useReported } from "./react.jsx";
import { report, save } from "./report.js";

/** @param {string[]} names */
const items = (names) => names.map((name) => <Mui.MenuItem key={name} value={name}>{name}</Mui.MenuItem>);

function Autocompletes() {
  const [country, setCountry] = useReported("autocomplete", null);
  const [visited, setVisited] = useReported("tags", ["Peru"]);
  return (
    <Mui.Stack spacing={2} sx={{ width: 400 }}>
      <Mui.Autocomplete
        options={COUNTRIES}
        value={country}
        onChange={(_, value) => setCountry(value)}
        renderInput={(input) => <Mui.TextField {...input} label="Country" />}
      />
      <Mui.Autocomplete
        multiple
        options={COUNTRIES}
        value={visited}
        onChange={(_, value) => setVisited(value)}
        renderInput={(input) => <Mui.TextField {...input} label="Visited" />}
      />
    </Mui.Stack>
  );
}

function Selects() {
  const [market, setMarket] = useReported("select", "Austria");
  const [toppings, setToppings] = useReported("multiselect", []);
  return (
    <Mui.Stack spacing={2} sx={{ width: 400 }}>
      <Mui.TextField select label="Market" value={market} onChange={(event) => setMarket(event.target.value)}>
        {items(COUNTRIES)}
      </Mui.TextField>
      <Mui.TextField
        select
        label="Toppings"
        slotProps={{ select: { multiple: true } }}
        value={toppings}
        onChange={(event) => setToppings(event.target.value)}
      >
        {items(TOPPINGS)}
      </Mui.TextField>
    </Mui.Stack>
  );
}

function Toggles() {
  const [terms, setTerms] = useReported("checkbox", false);
  const [alerts, setAlerts] = useReported("switch", true);
  const [delivery, setDelivery] = useReported("radio", "Post");
  const [styles, setStyles] = useReported("toggle", ["Bold"]);
  return (
    <>
      <Mui.FormControlLabel label="Accept terms" control={<Mui.Checkbox checked={terms} onChange={(_, on) => setTerms(on)} />} />
      <Mui.FormControlLabel label="Email alerts" control={<Mui.Switch checked={alerts} onChange={(_, on) => setAlerts(on)} />} />
      <Mui.RadioGroup row aria-label="Delivery" value={delivery} onChange={(_, value) => setDelivery(value)}>
        {["Post", "Courier", "Pickup"].map((name) => (
          <Mui.FormControlLabel key={name} value={name} label={name} control={<Mui.Radio />} />
        ))}
      </Mui.RadioGroup>
      <Mui.ToggleButtonGroup aria-label="Style" value={styles} onChange={(_, value) => setStyles(value)}>
        {["Bold", "Italic"].map((name) => <Mui.ToggleButton key={name} value={name}>{name}</Mui.ToggleButton>)}
      </Mui.ToggleButtonGroup>
    </>
  );
}

function Scales() {
  const [volume, setVolume] = useReported("slider", 30);
  const [stars, setStars] = useReported("rating", 1);
  const [page, setPage] = useReported("pagination", 1);
  return (
    <Mui.Stack spacing={2} sx={{ width: 400 }}>
      <Mui.Slider aria-label="Volume" step={10} value={volume} onChange={(_, value) => setVolume(value)} />
      <Mui.Rating name="stars" value={stars} onChange={(_, value) => setStars(value)} />
      <Mui.Pagination count={20} page={page} onChange={(_, value) => setPage(value)} />
    </Mui.Stack>
  );
}

function Tabs() {
  const [tab, setTab] = useReported("tabs", "Argentina");
  return (
    <Mui.Tabs variant="scrollable" sx={{ width: 400 }} value={tab} onChange={(_, value) => setTab(value)}>
      {COUNTRIES.slice(0, 10).map((name) => <Mui.Tab key={name} value={name} label={`${name} office`} />)}
    </Mui.Tabs>
  );
}

function Accordion() {
  return ["Billing", "Shipping"].map((name) => (
    <Mui.Accordion key={name}>
      <Mui.AccordionSummary>{name}</Mui.AccordionSummary>
      <Mui.AccordionDetails>
        <p>Everything about {name.toLowerCase()} is kept here.</p>
        <Mui.Button onClick={() => report("accordion", name)}>Reset {name}</Mui.Button>
      </Mui.AccordionDetails>
    </Mui.Accordion>
  ));
}

function Project() {
  const [anchor, setAnchor] = useState(null);
  const [isRenaming, setRenaming] = useState(false);
  const [name, setName] = useState("Untitled");
  const [message, setMessage] = useState("");
  const choose = (/** @type {string} */ item) => {
    report("menu", item);
    setAnchor(null);
    setRenaming(item === "Rename");
  };
  const rename = async () => {
    report("dialog", name);
    setRenaming(false);
    setMessage(await save({ name }));
  };
  const undo = <Mui.Button onClick={() => report("snackbar", "undone")}>Undo</Mui.Button>;
  return (
    <>
      <Mui.Button aria-haspopup="menu" onClick={(event) => setAnchor(event.currentTarget)}>Project</Mui.Button>
      <Mui.Menu open={Boolean(anchor)} anchorEl={anchor} onClose={() => setAnchor(null)}>
        {["Duplicate", "Rename", "Archive"].map((item) => (
          <Mui.MenuItem key={item} onClick={() => choose(item)}>{item}</Mui.MenuItem>
        ))}
      </Mui.Menu>
      <Mui.Dialog open={isRenaming} onClose={() => setRenaming(false)}>
        <Mui.DialogTitle>Rename the project</Mui.DialogTitle>
        <Mui.DialogContent>
          <Mui.TextField label="New name" margin="dense" value={name} onChange={(event) => setName(event.target.value)} />
        </Mui.DialogContent>
        <Mui.DialogActions>
          <Mui.Button onClick={() => setRenaming(false)}>Cancel</Mui.Button>
          <Mui.Button onClick={rename}>Apply</Mui.Button>
        </Mui.DialogActions>
      </Mui.Dialog>
      <Mui.Snackbar open={Boolean(message)} message={message} action={undo} />
    </>
  );
}

function Drawer() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Mui.Button onClick={() => setOpen(true)}>Folders</Mui.Button>
      <Mui.Drawer open={isOpen} onClose={() => setOpen(false)}>
        <Mui.List>
          {["Inbox", "Drafts", "Spam"].map((name) => (
            <Mui.ListItemButton key={name} onClick={() => report("drawer", name)}>{name}</Mui.ListItemButton>
          ))}
        </Mui.List>
      </Mui.Drawer>
    </>
  );
}

function Chips() {
  const [labels, setLabels] = useReported("chips", ["urgent", "later", "idea"]);
  const remove = (/** @type {string} */ label) => setLabels(labels.filter((other) => other !== label));
  return labels.map((label) => <Mui.Chip key={label} label={label} onDelete={() => remove(label)} />);
}

function Hovered() {
  return (
    <>
      <Mui.Tooltip describeChild title="Code 4172" onOpen={() => report("tooltip", "shown")}>
        <Mui.Button>Door code</Mui.Button>
      </Mui.Tooltip>
      <Mui.SpeedDial ariaLabel="Quick actions" icon={<Mui.SpeedDialIcon />} sx={{ position: "fixed", right: 16, bottom: 16 }}>
        {["Print", "Share"].map((title) => (
          <Mui.SpeedDialAction key={title} icon={title[0]} slotProps={{ tooltip: { title } }} onClick={() => report("dial", title)} />
        ))}
      </Mui.SpeedDial>
    </>
  );
}

show(Autocompletes, Selects, Toggles, Scales, Tabs, Accordion, Project, Drawer, Chips, Hovered);
