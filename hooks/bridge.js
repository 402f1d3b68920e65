// What the Pi, DSH and OpenCode adapters share: the way to `aus serve` and to the shims. It holds no rule, and it needs no
// package. Only a tool call can fail; any other trouble means that the suite has nothing to say.

const { execFile, spawn } = process.getBuiltinModule("node:child_process");
const { readFileSync } = process.getBuiltinModule("node:fs");
const { fileURLToPath } = process.getBuiltinModule("node:url");

/**
 * @typedef {{ name: string, description: string, inputSchema: any, annotations?: { readOnlyHint?: boolean } }} Tool
 * @typedef {{ type: "text", text: string }} Text
 * @typedef {{ type: "image", data: string, mimeType: string }} Image
 * @typedef {"yes" | "no" | "nobody_to_ask"} Answer
 * @typedef {{ model?: string | null, person?: string | null }} Said
 * @typedef {{ session: string, agent?: string }} Who the session that the person began, and its subagent if it is one
 * @typedef {Who & { project?: string, signal?: AbortSignal, ask(question: string): Promise<Answer> }} Caller
 * @typedef {{ tool: string, input: unknown, content: readonly { type: string, text?: string }[], saved?: string }} Result
 */

const DEADLINE_MS = 30_000;
const STOPPED = "The suite's server stopped, so the call may have run in part. If it stops again, run `aus doctor`.";

/** @param {string} name */
const binary = (name) => fileURLToPath(new URL(`../bin/${name}`, import.meta.url));

/**
 * Gives a binary one JSON value and reads one back.
 * @param {string} name
 * @param {string[]} args
 * @param {unknown} input
 * @param {{ timeout?: number, signal?: AbortSignal }} [limits]
 * @returns {Promise<any>} undefined if it is missing, fails or says nothing
 */
function exchange(name, args, input, limits) {
  return new Promise((resolve, reject) => {
    const options = { timeout: DEADLINE_MS, maxBuffer: 64 << 20, ...limits };
    const child = execFile(binary(name), args, options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    child.stdin?.on("error", reject).end(`${JSON.stringify(input)}\n`);
  })
    .then(JSON.parse)
    .catch(() => undefined);
}

/**
 * A reply's text, for a model that gets none of its images.
 * @param {[Text, ...Image[]]} content
 * @returns {Text[]}
 */
export function withoutImages([text, ...images]) {
  return images.length === 0 ? [text] : [{ ...text, text: `${text.text}\n(This model cannot be shown the image.)` }];
}

/**
 * Only a line feed ends a message. Node's readline also splits at U+2028 and U+2029, which JSON leaves unescaped.
 * @param {import("node:stream").Readable} stream
 * @param {(line: string) => unknown} receive
 */
function onLines(stream, receive) {
  let partial = "";
  stream.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) receive(line);
  });
}

/** One `aus serve` process, and the calls that wait for it. */
class Server {
  /** @type {Map<number, { caller: Caller, settle(message: any): void }>} */
  #calls = new Map();
  #lastId = 0;
  #child;
  stopped = false;

  /** @param {string} harness */
  constructor(harness) {
    const child = spawn(binary("aus"), ["serve", "--harness", harness], { stdio: ["pipe", "pipe", "ignore"] });
    const stop = () => {
      this.stopped = true;
      for (const { settle } of this.#calls.values()) settle({ error: { message: STOPPED } });
    };
    this.#child = child.on("error", stop).on("exit", stop);
    child.stdin.on("error", stop);
    onLines(child.stdout, (line) => this.#receive(line).catch(() => child.kill()));
    // An idle server must not keep the harness from exiting.
    for (const handle of /** @type {any[]} */ ([child, child.stdin, child.stdout])) handle.unref?.();
  }

  /** @param {object} message */
  send(message) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /**
   * @param {object} params
   * @param {Caller} caller
   * @returns {Promise<any>} the JSON-RPC reply
   */
  call(params, caller) {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const cancel = () => {
        this.send({ method: "notifications/cancelled", params: { requestId: id } });
        settle({ error: { message: "Cancelled." } });
      };
      /** @param {any} message */
      const settle = (message) => {
        caller.signal?.removeEventListener("abort", cancel);
        if (this.#calls.delete(id) && this.#calls.size === 0) this.#child.unref();
        resolve(message);
      };
      this.send({ id, method: "tools/call", params });
      this.#calls.set(id, { caller, settle });
      this.#child.ref();
      caller.signal?.addEventListener("abort", cancel);
    });
  }

  close() {
    this.#child.stdin.end();
  }

  /** @param {string} line */
  async #receive(line) {
    const message = JSON.parse(line);
    const call = this.#calls.get(message.id);
    if (message.method === "aus/approve") {
      const result = await call?.caller.ask(message.params.question).catch(() => "nobody_to_ask");
      this.send({ id: message.id, result: result ?? "no" });
    } else if (message.id === null) {
      // The server could not read a message, so it cannot say which call that was.
      [...this.#calls.values()].at(-1)?.settle(message);
    } else {
      call?.settle(message);
    }
  }
}

export class Suite {
  /** @type {Server | undefined} */
  #server;
  #harness;
  /** The size under which a result is not worth a process. Each prompt brings the user's own value. */
  #threshold = Infinity;
  /**
   * Each session that has used the suite, with its last end of turn. Only Pi waits for that, so whatever is next does.
   * @type {Map<string, Promise<unknown>>}
   */
  #sessions = new Map();

  /** @param {"pi" | "dsh" | "opencode"} harness */
  constructor(harness) {
    this.#harness = harness;
    try {
      const policy = JSON.parse(readFileSync(new URL(`${harness}/policy.json`, import.meta.url), "utf8"));
      this.#threshold = policy.loop.threshold_bytes;
    } catch {
      // Then nothing is compressed before the first prompt.
    }
  }

  /**
   * Asks a server that ends at once, since a harness also loads its plugins when it will run no session.
   * @returns {Promise<Tool[]>}
   */
  async tools() {
    const request = { jsonrpc: "2.0", id: 1, method: "tools/list" };
    const reply = await exchange("aus", ["serve", "--harness", this.#harness], request, { timeout: 10_000 });
    return reply?.result?.tools ?? [];
  }

  /**
   * Calls a tool, and throws what the model should read if it fails.
   * @param {string} name
   * @param {unknown} args
   * @param {Caller} caller
   * @returns {Promise<[Text, ...Image[]]>}
   */
  async call(name, args, caller) {
    await this.#enter(caller.session);
    caller.signal?.throwIfAborted();
    if (!this.#server || this.#server.stopped) this.#server = new Server(this.#harness);
    const meta = { "aus/caller": identity(caller), "aus/project": caller.project };
    const { result, error } = await this.#server.call({ name, arguments: args, _meta: meta }, caller);
    if (error || result.isError) throw new Error(error?.message ?? result.content[0].text);
    return result.content;
  }

  /**
   * @param {string} shim
   * @param {string} session
   * @returns {Promise<Said>}
   */
  async prompt(shim, session) {
    await this.#enter(session);
    const answer = await this.#event(shim, { session });
    if (answer) this.#threshold = answer.compress ? answer.threshold : Infinity;
    return answer ?? {};
  }

  /**
   * @param {string} shim
   * @param {string} session
   * @param {Result} result
   * @param {AbortSignal} [signal]
   * @returns {Promise<Text[] | undefined>} the content to show instead, if any
   */
  async compress(shim, session, result, signal) {
    const bytes = result.content.reduce((sum, block) => sum + Buffer.byteLength(block.text ?? ""), 0);
    if (bytes < this.#threshold) return undefined;
    return (await this.#event(shim, { session }, result, signal))?.content;
  }

  /**
   * @param {Who} who
   * @returns {Promise<Said>}
   */
  async turnEnd(who) {
    const ending = this.#sessions.get(who.session)?.then(() => this.#event("aus-turn-end", who));
    if (ending) this.#sessions.set(who.session, ending);
    return (await ending) ?? {};
  }

  /** @param {string} session */
  async shutdown(session) {
    const ending = this.#sessions.get(session);
    if (!this.#sessions.delete(session)) return;
    await ending;
    this.#server?.send({ method: "aus/release", params: identity({ session }) });
    await this.#event("aus-shutdown", { session });
  }

  async close() {
    await Promise.all([...this.#sessions.keys()].map((session) => this.shutdown(session)));
    this.#server?.close();
    this.#server = undefined;
  }

  /** @param {string} session */
  async #enter(session) {
    if (!this.#sessions.has(session)) this.#sessions.set(session, Promise.resolve());
    await this.#sessions.get(session);
  }

  /**
   * @param {string} shim
   * @param {Who} who
   * @param {Result} [result]
   * @param {AbortSignal} [signal]
   */
  #event(shim, who, result, signal) {
    return exchange(shim, [], { harness: this.#harness, caller: identity(who), result }, { signal });
  }
}

/** @param {Who} who */
function identity({ session, agent }) {
  return { session, agent, task: process.env.AUS_TASK_ID };
}
