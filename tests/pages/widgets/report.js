// How a page tells a test what the application itself believes, apart from anything that the browser tool says.

/** @type {Record<string, unknown>} */
const reported = {};
Object.assign(window, { reported });

/** @param {string} name @param {unknown} value */
export function report(name, value) {
  reported[name] = value;
}

/** Sends a finished job to the site, and returns its confirmation. @param {unknown} value */
export async function save(value) {
  const response = await fetch("/save", { method: "POST", body: JSON.stringify(value) });
  return response.text();
}
