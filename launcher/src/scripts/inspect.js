/** Writes out a value that a page logged or threw. It runs in the page's own world, and calls none of its getters. */

const DEEPEST = 5;
const MOST_MEMBERS = 50;

/**
 * @param {any} value
 * @param {unknown[]} outer The values that hold it.
 * @param {{left: number}} room
 * @returns {string}
 */
function write(value, outer, room) {
  room.left -= 1;
  if (typeof value === "string") return JSON.stringify(value.slice(0, 1000));
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Element) return `<${value.localName}${value.id ? `#${value.id}` : ""}>`;
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (outer.includes(value)) return "[circular]";
  if (outer.length >= DEEPEST || room.left < 0 || value instanceof EventTarget) return "…";

  const inner = (/** @type {unknown} */ member) => write(member, [...outer, value], room);
  const list = (/** @type {any[]} */ members, /** @type {(member: any) => string} */ show) => {
    const more = members.length > MOST_MEMBERS ? [`… ${members.length - MOST_MEMBERS} more`] : [];
    return [...members.slice(0, MOST_MEMBERS).map(show), ...more].join(", ");
  };
  if (Array.isArray(value) || value instanceof Set) return `[${list([...value], inner)}]`;
  if (value instanceof Map) return `Map {${list([...value], ([key, member]) => `${inner(key)}: ${inner(member)}`)}}`;
  if (value instanceof Response) return `Response {status: ${value.status}, url: ${JSON.stringify(value.url)}}`;
  const kind = Object.getPrototypeOf(value)?.constructor?.name;
  const properties = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(
    ([, property]) => property.enumerable,
  );
  const members = list(
    properties,
    ([key, property]) => `${key}: ${"value" in property ? inner(property.value) : "[getter]"}`,
  );
  return `${kind && kind !== "Object" ? `${kind} ` : ""}{${members}}`;
}

/** @param {unknown} value */
export function start(value) {
  return write(value, [], { left: 300 }).toWellFormed();
}
