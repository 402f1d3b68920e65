import * as Radix from "radix-ui";
import { useState } from "react";
import { COUNTRIES } from "./choices.js";
import "./radix.css";
import { show, useReported } from "./react.jsx";
import { report, save } from "./report.js";

/**
 * The three menus have the same parts.
 * @param {{Menu: typeof Radix.DropdownMenu, onChoose: (item: string) => void}} props
 */
function Items({ Menu, onChoose }) {
  const item = (/** @type {string} */ name) => <Menu.Item key={name} onSelect={() => onChoose(name)}>{name}</Menu.Item>;
  return (
    <Menu.Portal>
      <Menu.Content className="layer">
        {["Duplicate", "Archive"].map(item)}
        <Menu.Sub>
          <Menu.SubTrigger>Export as</Menu.SubTrigger>
          <Menu.Portal>
            <Menu.SubContent className="layer">{["PDF", "CSV", "HTML"].map(item)}</Menu.SubContent>
          </Menu.Portal>
        </Menu.Sub>
      </Menu.Content>
    </Menu.Portal>
  );
}

function Menus() {
  const { ContextMenu, DropdownMenu, Menubar, Toast } = Radix;
  const [message, setMessage] = useState("");
  const saveChoice = async (/** @type {string} */ item) => {
    report("menubar", item);
    setMessage(await save({ item }));
  };
  return (
    <Toast.Provider duration={60_000}>
      <Menubar.Root>
        <Menubar.Menu>
          <Menubar.Trigger>File</Menubar.Trigger>
          <Items Menu={Menubar} onChoose={saveChoice} />
        </Menubar.Menu>
      </Menubar.Root>
      <DropdownMenu.Root>
        <DropdownMenu.Trigger>Options</DropdownMenu.Trigger>
        <Items Menu={DropdownMenu} onChoose={(item) => report("dropdown", item)} />
      </DropdownMenu.Root>
      <ContextMenu.Root>
        <ContextMenu.Trigger asChild><p>Right-click this note</p></ContextMenu.Trigger>
        <Items Menu={ContextMenu} onChoose={(item) => report("context", item)} />
      </ContextMenu.Root>
      <Toast.Root className="layer" open={Boolean(message)}>
        <Toast.Title>{message}</Toast.Title>
        <Toast.Action altText="Undo it" onClick={() => report("toast", "undone")}>Undo</Toast.Action>
      </Toast.Root>
      <Toast.Viewport className="toasts" />
    </Toast.Provider>
  );
}

function Select() {
  const { Root, Trigger, Value, Portal, Content, Viewport, Item, ItemText } = Radix.Select;
  return (
    <Root onValueChange={(value) => report("select", value)}>
      <Trigger aria-label="Country"><Value placeholder="Choose one" /></Trigger>
      <Portal>
        <Content className="layer" position="popper" style={{ maxHeight: 200 }}>
          <Viewport>{COUNTRIES.map((name) => <Item key={name} value={name}><ItemText>{name}</ItemText></Item>)}</Viewport>
        </Content>
      </Portal>
    </Root>
  );
}

function Toggles() {
  const { Checkbox, RadioGroup, Slider, Switch, ToggleGroup } = Radix;
  const [all, setAll] = useReported("checkbox", "indeterminate");
  return (
    <>
      <label><Checkbox.Root className="box" checked={all} onCheckedChange={setAll} /> Select all</label>
      <label><Switch.Root className="box" onCheckedChange={(on) => report("switch", on)} /> Flight mode</label>
      <RadioGroup.Root aria-label="Density" defaultValue="Roomy" onValueChange={(value) => report("radio", value)}>
        {["Roomy", "Compact"].map((name) => <label key={name}><RadioGroup.Item className="box" value={name} /> {name}</label>)}
      </RadioGroup.Root>
      <ToggleGroup.Root type="multiple" aria-label="Style" onValueChange={(value) => report("toggle", value)}>
        {["Bold", "Italic"].map((name) => <ToggleGroup.Item key={name} value={name}>{name}</ToggleGroup.Item>)}
      </ToggleGroup.Root>
      <Slider.Root className="slider" step={10} defaultValue={[30]} onValueChange={([value]) => report("slider", value)}>
        <Slider.Track className="track" />
        <Slider.Thumb className="thumb" aria-label="Volume" />
      </Slider.Root>
    </>
  );
}

function Panels() {
  const { Accordion, Tabs } = Radix;
  return (
    <>
      <Tabs.Root defaultValue="account">
        <Tabs.List>
          <Tabs.Trigger value="account">Account</Tabs.Trigger>
          <Tabs.Trigger value="devices">Devices</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="account">Your account is in good order.</Tabs.Content>
        <Tabs.Content value="devices"><button onClick={() => report("tabs", "forgotten")}>Forget devices</button></Tabs.Content>
      </Tabs.Root>
      <Accordion.Root type="single">
        {["Billing", "Shipping"].map((name) => (
          <Accordion.Item key={name} value={name}>
            <Accordion.Header><Accordion.Trigger>{name}</Accordion.Trigger></Accordion.Header>
            <Accordion.Content><button onClick={() => report("accordion", name)}>Reset {name}</button></Accordion.Content>
          </Accordion.Item>
        ))}
      </Accordion.Root>
    </>
  );
}

function Layers() {
  const { AlertDialog, HoverCard, Popover } = Radix;
  return (
    <>
      <AlertDialog.Root>
        <AlertDialog.Trigger>Delete</AlertDialog.Trigger>
        <AlertDialog.Portal>
          <AlertDialog.Overlay className="overlay" />
          <AlertDialog.Content className="layer modal">
            <AlertDialog.Title>Delete the account?</AlertDialog.Title>
            <AlertDialog.Description>This cannot be undone.</AlertDialog.Description>
            <AlertDialog.Cancel>Keep</AlertDialog.Cancel>
            <AlertDialog.Action onClick={() => report("alert", "deleted")}>Delete</AlertDialog.Action>
          </AlertDialog.Content>
        </AlertDialog.Portal>
      </AlertDialog.Root>
      <Popover.Root>
        <Popover.Trigger>Dimensions</Popover.Trigger>
        <Popover.Portal>
          <Popover.Content className="layer">
            <label>Width <input defaultValue="100" onChange={(event) => report("popover", event.target.value)} /></label>
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
      <HoverCard.Root>
        <HoverCard.Trigger href="#ada">@ada</HoverCard.Trigger>
        <HoverCard.Portal>
          <HoverCard.Content className="layer"><button onClick={() => report("card", "followed")}>Follow</button></HoverCard.Content>
        </HoverCard.Portal>
      </HoverCard.Root>
    </>
  );
}

function Navigation() {
  const { Root, List, Item, Trigger, Content, Link } = Radix.NavigationMenu;
  return (
    <Root>
      <List>
        <Item>
          <Trigger>Learn</Trigger>
          <Content className="layer"><Link href="#guides" onSelect={() => report("navigation", "Guides")}>Guides</Link></Content>
        </Item>
      </List>
    </Root>
  );
}

function ScrollArea() {
  const { Root, Viewport, Scrollbar, Thumb } = Radix.ScrollArea;
  return (
    <Root className="area">
      <Viewport style={{ height: "100%" }}>
        {COUNTRIES.map((name) => <div key={name}><button onClick={() => report("area", name)}>Visit {name}</button></div>)}
      </Viewport>
      <Scrollbar><Thumb /></Scrollbar>
    </Root>
  );
}

function Code() {
  const { Root, Input } = Radix.unstable_OneTimePasswordField;
  return <Root onValueChange={(value) => report("code", value)}>{[1, 2, 3, 4].map((key) => <Input key={key} size={1} />)}</Root>;
}

show(Menus, Select, Toggles, Panels, Layers, Navigation, ScrollArea, Code);
