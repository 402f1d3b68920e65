/** Tells the isolated world which elements the page listens to, and which shadow roots it makes. */

import { sendNode } from "./channel.js";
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

export function reportListeners() {
  const target = EventTarget.prototype;
  const addEventListener = observed(target.addEventListener, (self, [type]) => {
    const bit = LISTENS.get(type);
    if (bit && (self instanceof Element || self === document)) sendNode("listener", self, bit);
  });
  Object.assign(target, { addEventListener });

  // React marks each element that has `onClick` by setting `onclick`.
  for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const [type, bit] of LISTENS) {
      const property = Object.getOwnPropertyDescriptor(prototype, `on${type}`);
      if (!property?.set) continue;
      const set = observed(property.set, (self, [handler]) => handler && sendNode("listener", self, bit));
      Object.defineProperty(prototype, `on${type}`, { ...property, set: /** @type {any} */ (set) });
    }
  }
}

export function reportShadowRoots() {
  const attachShadow = observed(Element.prototype.attachShadow, (_host, _args, root) => sendNode("shadow", root));
  Object.assign(Element.prototype, { attachShadow });
}
