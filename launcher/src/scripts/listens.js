/** What an element can listen for, as bits. */

export const CLICK = 1;
export const PRESS = 2;
export const DROP = 4;
export const HOVER = 8;
/** An event that only a framework asks for, when it takes every event at its root. */
export const EVERYTHING = 16;

export const LISTENS = new Map([
  ["click", CLICK],
  ["dblclick", CLICK],
  ["contextmenu", CLICK],
  ["mousedown", PRESS],
  ["mouseup", PRESS],
  ["pointerdown", PRESS],
  ["pointerup", PRESS],
  ["dragstart", PRESS],
  ["drop", DROP],
  ["mouseenter", HOVER],
  ["mouseover", HOVER],
  ["pointerenter", HOVER],
  ["ratechange", EVERYTHING],
]);
