// The OpenCode plugin. It registers the suite's tools and forwards OpenCode's events; every rule is in the binaries.
// One instance serves every session of a folder.

import { Suite } from "../bridge.js";

/**
 * @import { Hooks, Plugin, PluginInput, ToolContext, ToolDefinition } from "@opencode-ai/plugin"
 * @import { Answer, Said, Tool, Who } from "../bridge.js"
 * @typedef {PluginInput["client"]} Client
 */

/** The server asks about these, and only when a call needs it. */
const PRIVILEGED = ["agent_browser_privileged", "agent_desktop_act"];
/** `opencode run` has no interface, and rejects every question. */
const UNATTENDED = process.argv.slice(2).includes("run");
const TOAST_MS = 30_000;

/**
 * Finds the session that the person began. A subagent runs in a child of it.
 * @param {Client} client
 * @returns {(id: string) => Promise<Who>}
 */
function lineage(client) {
  /** @type {Map<string, Who>} */
  const known = new Map();
  /** @type {(id: string) => Promise<Who>} */
  const who = async (id) => {
    let found = known.get(id);
    if (!found) {
      const { parentID } = (await client.session.get({ path: { id }, throwOnError: true })).data;
      found = parentID ? { session: (await who(parentID)).session, agent: id } : { session: id };
      known.set(id, found);
    }
    return found;
  };
  return who;
}

/**
 * @param {ToolContext} context
 * @param {string} permission
 * @param {string} question
 * @returns {Promise<Answer>}
 */
function ask(context, permission, question) {
  return context.ask({ permission, patterns: [question], always: ["*"], metadata: { question } }).then(
    () => "yes",
    () => (UNATTENDED ? "nobody_to_ask" : "no"),
  );
}

/**
 * @param {Suite} suite
 * @param {(id: string) => Promise<Who>} who
 * @param {Tool} tool
 * @returns {ToolDefinition}
 */
function define(suite, who, { name, description, inputSchema }) {
  return {
    description,
    args: inputSchema.properties,
    async execute(args, context) {
      // OpenCode applies the user's rules only to a tool that asks. With no rule this passes.
      if (!PRIVILEGED.includes(name)) await context.ask({ permission: name, patterns: ["*"], always: ["*"], metadata: {} });
      const [{ text }, ...images] = await suite.call(name, args, {
        ...(await who(context.sessionID)),
        project: context.directory,
        signal: context.abort,
        ask: (question) => ask(context, name, question),
      });
      return {
        output: text,
        attachments: images.map(({ mimeType: mime, data }) => ({ type: "file", mime, url: `data:${mime};base64,${data}` })),
      };
    },
  };
}

/**
 * Shows the person their part of what the suite said.
 * @param {Client} client
 * @param {Said} said
 */
function show(client, { person }) {
  if (!person) return;
  if (UNATTENDED) process.stderr.write(`${person}\n`);
  else client.tui.showToast({ body: { message: person, variant: "warning", duration: TOAST_MS } }).catch(() => {});
}

/**
 * What one of our prompts asks about. OpenCode's terminal shows only the tool's name in it.
 * @param {{ type: string, properties: any }} event
 * @returns {string | undefined}
 */
function questionIn({ type, properties }) {
  const isOurs = type === "permission.asked" && PRIVILEGED.includes(properties.permission);
  return isOurs ? properties.metadata.question : undefined;
}

/**
 * A hook that throws costs the person their prompt, or the model its result.
 * @template {unknown[]} A
 * @param {(...args: A) => Promise<void>} hook
 * @returns {(...args: A) => Promise<void>}
 */
const harmless = (hook) => (...args) => hook(...args).catch(() => {});

/** @type {Plugin} */
export const aus = async ({ client }) => {
  const [suite, who] = [new Suite("opencode"), lineage(client)];
  const tools = await suite.tools();

  return /** @satisfies {Hooks} */ ({
    tool: Object.fromEntries(tools.map((tool) => [tool.name, define(suite, who, tool)])),

    // Without the whole schema OpenCode tells the model that every argument is required.
    async "tool.definition"({ toolID }, output) {
      const tool = tools.find(({ name }) => name === toolID);
      if (tool) Object.assign(output, { jsonSchema: tool.inputSchema });
    },

    // OpenCode allows whatever no rule names. The last rule that matches wins, so the user's own come after ours.
    async config(config) {
      const theirs = /** @type {Record<string, unknown>} */ (config.permission ?? {});
      const ours = PRIVILEGED.filter((name) => !(name in theirs)).map((name) => [name, "ask"]);
      config.permission = { ...Object.fromEntries(ours), ...theirs };
    },

    "chat.message": harmless(async ({ sessionID }, { message, parts }) => {
      const written = parts.filter((part) => !("synthetic" in part && part.synthetic));
      if (written.length === 0 || (await who(sessionID)).agent) return;
      const said = await suite.prompt("aus-opencode-chat-message", sessionID);
      show(client, said);
      if (!said.model) return;
      // Parts are ordered by id.
      const id = `${parts.at(-1)?.id}z`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: said.model, synthetic: true });
    }),

    "tool.execute.after": harmless(async ({ tool, sessionID, args }, output) => {
      // Another MCP server's result has blocks in place of one text.
      const blocks = /** @type {{ content?: { type: string }[] }} */ (output).content;
      const content = blocks ?? [{ type: "text", text: output.output }];
      const result = { tool, input: args, content, saved: output.metadata?.outputPath };
      const smaller = await suite.compress("aus-opencode-tool-result", (await who(sessionID)).session, result);
      if (smaller) Object.assign(output, blocks ? { content: smaller } : { output: smaller[0].text });
    }),

    event: harmless(async ({ event }) => {
      if (!UNATTENDED) show(client, { person: questionIn(event) });
      if (event.type === "session.idle") show(client, await suite.turnEnd(await who(event.properties.sessionID)));
      if (event.type === "session.deleted") await suite.shutdown(event.properties.info.id);
    }),

    dispose: () => suite.close(),
  });
};
