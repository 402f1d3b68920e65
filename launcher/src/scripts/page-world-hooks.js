/** Tells the isolated world which elements the page listens to, and which shadow roots it makes. */

import { send, sendNode } from "./channel.js";
import { LISTENS } from "./listens.js";

const { apply } = Reflect;

/**
 * A function that does what `original` does, and then tells `report`. A proxy keeps its name and native look.
 *
 * @param {Function} original @param {(self: any, args: any[], result: any) => void} report
 */
function observed(original, report) {
  return new Proxy(original, {
    apply(target, self, args) {
      const result = apply(target, self, args);
      report(self, args, result);
      return result;
    },
  });
}

/**
 * Tells `report` of each thing that is given a handler through a property such as `onclick`.
 *
 * @param {object} owner What has the property.
 * @param {string} type
 * @param {(self: any) => void} report
 */
function reportHandler(owner, type, report) {
  const property = Object.getOwnPropertyDescriptor(owner, `on${type}`);
  if (!property?.set) return;
  const set = observed(property.set, (self, [handler]) => handler && report(self));
  Object.defineProperty(owner, `on${type}`, { ...property, set: /** @type {any} */ (set) });
}

export function reportListeners() {
  const target = EventTarget.prototype;
  const addEventListener = observed(target.addEventListener, (self, [type]) => {
    const bit = LISTENS.get(type);
    if (bit && (self instanceof Element || self === document)) sendNode("listener", self, bit);
    if (type === "beforeinput" || type === "textInput") send("keyboard");
  });
  Object.assign(target, { addEventListener });
  for (const owner of [HTMLElement.prototype, Document.prototype, window]) {
    reportHandler(owner, "beforeinput", () => send("keyboard"));
  }

  // React marks each element that has `onClick` by setting `onclick`.
  for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const [type, bit] of LISTENS) reportHandler(prototype, type, (self) => sendNode("listener", self, bit));
  }
}

export function reportShadowRoots() {
  const attachShadow = observed(Element.prototype.attachShadow, (_host, _args, root) => sendNode("shadow", root));
  Object.assign(Element.prototype, { attachShadow });
}
