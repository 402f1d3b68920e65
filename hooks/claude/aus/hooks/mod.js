// A hook cannot replace the result of a failed command, and a mod can. This one only carries the hook's text over.

/**
 * @typedef {{process: {run(argv: string[], options: {stdin: string, timeoutMs: number}): Promise<{stdout: string}>}}} Host
 * @typedef {{is_error?: boolean, content?: unknown, tool_use_id?: string}} Block
 * @typedef {{origin?: {tool?: string}, message: {content: Block[]}}} Append
 * @typedef {(host: Host, event: Append, next: (event: Append) => unknown) => unknown} Handler
 * @typedef {(name: string, ...filterAndHandler: [Handler] | [object, Handler]) => void} On
 */

const SHIM = "{{bin}}/aus-claude-failure";
/** No smaller result is shortened. */
const MIN_CHARACTERS = 1000;

/**
 * The shim's answer. If it has none, or fails, the result stays as it was.
 * @param {Host} $
 * @param {object} event
 * @returns {Promise<string | undefined>}
 */
async function ask($, event) {
  try {
    const ran = await $.process.run([SHIM], { stdin: JSON.stringify(event), timeoutMs: 5000 });
    return JSON.parse(ran.stdout);
  } catch {
    return undefined;
  }
}

/**
 * @param {Host} $
 * @param {Block} block
 * @returns {Promise<Block>}
 */
async function replaced($, block) {
  const { is_error, content: error, tool_use_id } = block;
  if (!is_error || typeof error !== "string" || error.length < MIN_CHARACTERS) return block;
  const content = await ask($, { hook_event_name: "ModAppend", tool_use_id, error });
  return content ? { ...block, content } : block;
}

/** @param {On} on */
export function register(on) {
  on("session.start", async ($, event, next) => {
    await ask($, { hook_event_name: "ModStart" });
    return next(event);
  });
  on("session.append", { door: "tool-result" }, async ($, event, next) => {
    if (event.origin?.tool !== "Bash") return next(event);
    const content = [];
    for (const block of event.message.content) content.push(await replaced($, block));
    return next({ ...event, message: { ...event.message, content } });
  });
}
