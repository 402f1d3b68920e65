// The Pi extension. It registers the suite's tools and forwards Pi's events; every rule is in the binaries.

import { Suite, withoutImages } from "../bridge.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Said, Tool } from "../bridge.js"
 */

/** @param {ExtensionContext} ctx */
const sessionOf = (ctx) => ctx.sessionManager.getSessionId();

/**
 * Shows the person their part of what the suite said.
 * @param {ExtensionContext} ctx
 * @param {Said} said
 * @returns the model's part, as a message
 */
function deliver(ctx, { model, person }) {
  if (person && ctx.hasUI) ctx.ui.notify(person, "warning");
  else if (person) process.stderr.write(`${person}\n`);
  return model ? { customType: "aus", content: model, display: false } : undefined;
}

/**
 * @param {ExtensionAPI} pi
 * @param {Suite} suite
 * @param {Tool} tool
 */
function register(pi, suite, { name, description, inputSchema }) {
  pi.registerTool({
    name,
    label: name,
    description,
    parameters: inputSchema,
    async execute(_id, args, signal, _onUpdate, ctx) {
      const content = await suite.call(name, args, {
        session: sessionOf(ctx),
        project: ctx.cwd,
        signal,
        async ask(question) {
          if (!ctx.hasUI) return "nobody_to_ask";
          return (await ctx.ui.confirm(`Allow ${name}?`, question, { signal })) ? "yes" : "no";
        },
      });
      return { content: ctx.model?.input.includes("image") ? content : withoutImages(content), details: {} };
    },
  });
}

/** @param {ExtensionAPI} pi */
export default async function aus(pi) {
  const suite = new Suite("pi");
  for (const tool of await suite.tools()) register(pi, suite, tool);

  /** @param {ExtensionContext} ctx */
  const wake = async (ctx) => deliver(ctx, await suite.prompt("aus-pi-before-agent-start", sessionOf(ctx)));
  let fromPerson = true;

  // Only this event tells the person's input from an extension's, and only this one fires during a run.
  pi.on("input", async ({ source, streamingBehavior }, ctx) => {
    fromPerson = source !== "extension";
    const message = fromPerson && streamingBehavior && (await wake(ctx));
    if (message) pi.sendMessage(message, { deliverAs: streamingBehavior });
  });

  pi.on("before_agent_start", async ({ messageType }, ctx) => {
    const message = fromPerson && messageType !== "custom" && (await wake(ctx));
    return message ? { message } : undefined;
  });

  pi.on("tool_result", async (event, ctx) => {
    // A script in code mode needs the result in the shape that the tool gave it.
    if (event.parentToolCallId) return undefined;
    const { toolName: tool, input, details, structuredContent, isError } = event;
    const saved = /** @type {{ fullOutputPath?: string } | undefined} */ (details)?.fullOutputPath;
    const result = { tool, input, content: event.content, saved };
    const content = await suite.compress("aus-pi-tool-result", sessionOf(ctx), result, ctx.signal);
    return content && { content, details, structuredContent, isError };
  });

  // `agent_end` also fires before a retry or a compaction.
  pi.on("agent_settled", async (_event, ctx) => {
    deliver(ctx, await suite.turnEnd({ session: sessionOf(ctx) }));
  });

  pi.on("session_shutdown", () => suite.close());
}
