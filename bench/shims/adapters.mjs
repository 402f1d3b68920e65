// Times the adapters' own listeners, called as their hosts call them. Arguments: the hooks folder and a large log.

import assert from "node:assert";
import { pathToFileURL } from "node:url";

const [hooks, log] = process.argv.slice(2);

/** @type {Record<string, Function>} */
const on = {};
const host = {
  /** @type {(event: string, listener: Function) => void} */
  on: (event, listener) => void (on[event] = listener),
  registerTool() {},
  effect() {},
  tools: { register() {} },
};
await (await import(pathToFileURL(`${hooks}/pi/index.js`).href)).default(host);
await (await import(pathToFileURL(`${hooks}/dsh/index.js`).href)).apply(host);

const input = { command: "make test" };
const agent = { id: "s", session: { header: {} } };

/** @param {string} text */
function pi(text) {
  const event = { toolName: "bash", input, content: [{ type: "text", text }] };
  return on.tool_result(event, { sessionManager: { getSessionId: () => "s" } });
}

/** @param {string} text */
async function dsh(text) {
  const exec = { token: {}, name: "bash", arguments: input, agent };
  const result = await on["tools/execute"](exec, async () => ({ isError: false, content: [{ type: "text", text }] }));
  return on["tools/post-execute"](exec, result, async () => ({ kind: "accept" }));
}

/**
 * @param {string} label
 * @param {boolean} replaces
 * @param {(run: number) => Promise<any>} event
 */
async function row(label, replaces, event) {
  const times = [];
  for (let run = 0; run < 300; run++) {
    const start = performance.now();
    const answer = await event(run);
    times.push(performance.now() - start);
    assert.equal(Boolean(answer?.content), replaces);
  }
  console.log(`| ${label} | ${times.toSorted((a, b) => a - b)[150].toFixed(replaces ? 2 : 4)} ms |`);
}

console.log("| In the adapter | Median of 300 |\n|---|---|");
await row("Pi, a 5 KB result is skipped", false, () => pi(log.slice(0, 5000)));
await row("DSH, a 5 KB result is skipped", false, () => dsh(log.slice(0, 5000)));
await row("DSH, a step with no prompt is skipped", false, () =>
  on["agent/pre-step"]({ agent, messages: [] }, async () => ({ kind: "enter" })),
);
await row("Pi, a 30 KB log is compressed", true, (run) => pi(`pi ${run}\n${log}`));
await row("DSH, a 30 KB log is compressed", true, (run) => dsh(`dsh ${run}\n${log}`));
