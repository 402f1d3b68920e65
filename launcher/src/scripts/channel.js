/**
 * How the scripts in the page's own world and in the isolated one talk: by events on the window, whose names start
 * with a secret that the page cannot guess.
 *
 * @typedef {"listener" | "keyboard" | "shadow"} HookTopic
 * @typedef {HookTopic | "begin" | "end" | "ask" | "timers" | "fired" | "background" | "foreground"} Topic
 */

// Taken before the page's first script can replace them.
const dispatch = window.dispatchEvent.bind(window);
const listen = window.addEventListener.bind(window);
const Message = CustomEvent;
const NodeMessage = FocusEvent;

let secret = "";

/** @type {[string, (event: any) => void][]} */
const handlers = [];

/** @param {string} name */
export function openChannel(name) {
  secret = name;
}

/** @param {Topic} topic @param {string} [detail] */
export function send(topic, detail) {
  dispatch(new Message(secret + topic, { detail }));
}

/**
 * A node crosses between worlds only as a member of an event. One sent to the window is not retargeted, so even a
 * closed shadow root arrives as itself.
 *
 * @param {Topic} topic @param {Node} node @param {number} [detail]
 */
export function sendNode(topic, node, detail) {
  dispatch(new NodeMessage(secret + topic, { relatedTarget: node, detail }));
}

/** @param {Topic} topic @param {(event: any) => void} handler */
export function receive(topic, handler) {
  capture(secret + topic, handler);
}

/** Listens on the window, ahead of the page. @param {string} type @param {(event: any) => void} handler */
export function capture(type, handler) {
  handlers.push([type, handler]);
  listen(type, handler, true);
}

/** `document.open()` removes the window's listeners. Adding one that is still there does nothing. */
export function listenAgain() {
  for (const [type, handler] of handlers) listen(type, handler, true);
}
