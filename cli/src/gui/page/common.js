// What every view uses: the way to the server, and elements made from text, never from markup.

/** @typedef {"ok" | "warning" | "failed" | "skipped"} Status */

const GONE = "The suite has stopped serving this page. Run `aus gui` again.";

/** @type {Record<string, string>} */
export const TITLES = {
  suite: "Suite",
  claude: "Claude Code",
  pi: "Pi",
  dsh: "DeepSeek Harness",
  opencode: "OpenCode",
  codex: "Codex",
  mcp: "MCP client",
  browser: "Browser",
  loop: "Loop",
  desktop: "Desktop",
};

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {Date} date */
export const dateAndTime = (date) => date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/**
 * Text whose `quoted` parts are code.
 * @param {string} text
 */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));

/**
 * @param {string} className
 * @param {string} title
 * @param {string[]} details
 */
export function row(className, title, details) {
  const small = details.map((detail) => make("small", {}, ...prose(detail)));
  return make("li", { className }, make("div", {}, ...prose(title), ...small));
}

/**
 * Shows a message, or an error's, in an element.
 * @param {string} id
 * @param {Status | ""} tone
 * @param {unknown} message
 */
export function say(id, tone, message) {
  const element = byId(id);
  element.classList.remove("ok", "warning", "failed");
  if (tone) element.classList.add(tone);
  element.replaceChildren(...prose(message instanceof Error ? message.message : String(message)));
  element.hidden = false;
}

/**
 * Adds a next step to the message in an element.
 * @param {string} id
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function offer(id, label, onclick) {
  byId(id).append(" ", make("button", { className: "link", onclick }, label));
}

/** @returns {never} */
function gone() {
  throw new Error(GONE);
}

/**
 * @param {string} name
 * @param {string | null} secret
 * @param {unknown} [input]
 */
async function post(name, secret, input) {
  const headers = { authorization: `Bearer ${secret}`, "content-type": "application/json" };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(input) }).catch(gone);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * Trades the link's token for this tab's key, which outlasts a reload.
 * @param {string} token
 */
export async function enter(token) {
  sessionStorage.setItem("key", await (await post("enter", token)).json());
}

/**
 * Asks the server, passes on its progress as that comes, and gives its result.
 * @param {string} name
 * @param {unknown} [input]
 * @param {(progress: any) => void} [onProgress]
 * @returns {Promise<any>}
 */
export async function ask(name, input, onProgress) {
  const { body } = await post(name, sessionStorage.getItem("key"), input);
  const reader = (body ?? gone()).pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value } = await reader.read().catch(gone);
    const lines = (rest + (value ?? gone())).split("\n");
    rest = lines.pop() ?? "";
    for (const message of lines.map((line) => JSON.parse(line))) {
      if ("error" in message) throw new Error(message.error);
      if ("result" in message) return message.result;
      onProgress?.(message.progress);
    }
  }
}
