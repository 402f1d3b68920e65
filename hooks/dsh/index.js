// The DSH bundle. It registers the suite's tools and forwards DSH's events; every rule is in the binaries.
// One instance serves every session of the host.

import { Suite, withoutImages } from "../bridge.js";

/**
 * @import { Context } from "@deepseek-ai/cordis"
 * @import { Agent } from "@deepseek-ai/dsh-agent"
 * @import { ContentBlock, UserMessage } from "@deepseek-ai/dsh-llm"
 * @import { ToolExecution } from "@deepseek-ai/dsh-tools"
 * @import {} from "@deepseek-ai/dsh-attachment"
 * @import {} from "@deepseek-ai/dsh-sandbox-policy"
 * @import {} from "@deepseek-ai/dsh-user-approval"
 * @import { Answer, Image, Said, Text, Tool, Who } from "../bridge.js"
 */

export const name = "aus";
export const inject = ["tools"];

/** DSH's bound on the line that a collapsed notice shows. */
const SUMMARY_LENGTH = 120;

/**
 * The session of each subagent that is alive: that of its parent, which may end first.
 * @type {Map<string, string>}
 */
const sessionOfSubagent = new Map();

/**
 * @param {Agent} agent
 * @returns {Who}
 */
function who({ id, session: { header } }) {
  const parent = header.origin === "subagent" && header.parentSession;
  if (!parent) return { session: id };
  const session = sessionOfSubagent.get(id) ?? sessionOfSubagent.get(parent) ?? parent;
  sessionOfSubagent.set(id, session);
  return { session, agent: id };
}

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {ToolExecution} exec
 * @param {string} reason
 * @returns {Promise<Answer>}
 */
async function ask(ctx, agent, { name: toolName, callId, signal }, reason) {
  const { session } = agent;
  if (ctx.get("sandboxPolicy")?.resolve({ session }).mode === "danger-full-access") return "yes";
  const approval = ctx.get("approval");
  // Under the policy "never", as in a subagent, DSH would report a refusal that nobody gave.
  if (!approval || (approval.overrideOf(session) ?? approval.config.policy) === "never") return "nobody_to_ask";
  const outcome = await approval.request({ agent, toolName, callId, reason, signal });
  if (outcome === "unavailable") return "nobody_to_ask";
  return outcome === "allowed-once" ? "yes" : "no";
}

/**
 * Stores images for a model that takes them. One image would end every later turn of a model that does not.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Image[]} images
 * @param {AbortSignal} signal
 */
async function attach(ctx, agent, images, signal) {
  const config = agent.session.requestHeader()?.config;
  if (!config || images.length === 0) return [];
  const model = await ctx.get("llm")?.resolveModelInfo(config.provider, config.model, signal);
  if (!model?.inputModalities?.includes("image")) return [];
  const files = images.map(({ data, mimeType }) => ({ data: Buffer.from(data, "base64"), mediaType: mimeType }));
  const saved = await ctx.get("attachments")?.saveImages(/** @type {any} */ (files));
  return (saved ?? []).map((attachment) => ({ type: "image", attachment }));
}

/**
 * @param {Context} ctx
 * @param {Suite} suite
 * @param {Tool} tool
 */
function register(ctx, suite, tool) {
  ctx.tools.register({
    name: tool.name,
    description: tool.description,
    parameters: tool.inputSchema,
    output: { schema: {}, render: (_args, value) => /** @type {any} */ (value).content },
    async execute(args, exec) {
      const { agent, signal } = exec;
      if (!agent) throw new Error("The suite's tools need a session.");
      const [text, ...images] = await suite.call(tool.name, args, {
        ...who(agent),
        project: agent.session.header.cwd,
        signal,
        ask: (question) => ask(ctx, agent, exec, question),
      });
      const attached = await attach(ctx, agent, images, signal).catch(() => []);
      return { content: attached.length > 0 ? [text, ...attached] : withoutImages([text, ...images]) };
    },
  });
}

/**
 * @param {string} text
 * @param {{ form: "notice", summary: string }} [shown]
 */
function message(text, shown) {
  const source = { kind: "plugin", plugin: name, ...shown };
  return /** @type {UserMessage} */ ({ id: crypto.randomUUID(), role: "user", content: [{ type: "text", text }], source });
}

/**
 * Shows the person their part of what the suite said: on the terminal, and as a row of the conversation.
 * @param {Said} said
 */
function notices({ person }) {
  if (!person) return [];
  process.stderr.write(`${person}\n`);
  return [message(person, { form: "notice", summary: person.slice(0, SUMMARY_LENGTH) })];
}

/**
 * @param {Context} ctx
 * @param {Suite} suite
 */
function compressResults(ctx, suite) {
  /** @type {WeakMap<symbol, { original: ContentBlock[], content: Text[] }>} */
  const replacements = new WeakMap();

  // DSH renders a result again from its value after this wrapper, so the next listener delivers what it computes.
  ctx.on("tools/execute", async (exec, next) => {
    const result = await next();
    if (result.isError || exec.parent || !exec.agent) return result;
    const { stdout, stderr } = /** @type {any} */ (result.value) ?? {};
    const files = { saved: stdout?.spillPath, savedErrors: stderr?.spillPath };
    const large = { tool: exec.name, input: exec.arguments, content: result.content, ...files };
    const content = await suite.compress("aus-dsh-execute", who(exec.agent).session, large, exec.signal);
    if (content) replacements.set(exec.token, { original: result.content, content });
    return result;
  });

  ctx.on("tools/post-execute", async (exec, result, next) => {
    const replacement = replacements.get(exec.token);
    const decision = await next();
    // What another plugin blocked or rewrote stays as that plugin left it.
    if (!replacement || decision.kind !== "accept" || decision.content || "value" in decision) return decision;
    const same = JSON.stringify(result.content) === JSON.stringify(replacement.original);
    return same ? { ...decision, content: replacement.content } : decision;
  });
}

/**
 * @param {Context} ctx
 * @param {Suite} suite
 */
function followSessions(ctx, suite) {
  ctx.on("agent/pre-step", async ({ agent, messages }, next) => {
    const decision = await next();
    const fromPerson = !who(agent).agent && messages.some((m) => m.source.kind === "user");
    if (decision.kind !== "enter" || !fromPerson) return decision;
    const said = await suite.prompt("aus-dsh-pre-step", agent.id);
    const context = said.model ? [message(said.model)] : [];
    return { ...decision, messages: [...decision.messages, ...notices(said), ...context] };
  });

  /** @param {Agent} agent */
  const endTurn = async (agent) => {
    const ended = who(agent);
    const { session } = ctx.get("agents")?.get(/** @type {Agent["id"]} */ (ended.session)) ?? agent;
    for (const notice of notices(await suite.turnEnd(ended))) {
      session.append("user/message", notice, { surfaceOp: "append" });
    }
  };

  // `agent/turn-stopping` misses a turn that is cancelled or fails.
  ctx.on("agent/status", ({ agent, status }) => {
    if (status === "idle") endTurn(agent).catch(() => {});
  });

  ctx.on("agent/disposed", ({ agent }) => {
    if (!sessionOfSubagent.delete(agent.id)) void suite.shutdown(agent.id);
  });
  ctx.effect(() => () => suite.close());
}

/** @param {Context} ctx */
export async function apply(ctx) {
  const suite = new Suite("dsh");
  compressResults(ctx, suite);
  followSessions(ctx, suite);
  for (const tool of await suite.tools()) {
    try {
      register(ctx, suite, tool);
    } catch (error) {
      // DSH does not boot if this function throws, as it would when another bundle has taken the name.
      process.stderr.write(`aus: ${tool.name} is not available: ${error}\n`);
    }
  }
}
