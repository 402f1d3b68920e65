// Makes tool calls side by side with MCP's own TypeScript client, and prints what came of them as JSON.

const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

/**
 * @param {{ server: string, mode: "legacy" | { pin: string }, answer?: string, calls: object[] }} job
 * `answer` is the person's to every question. Without one the client offers no elicitation.
 */
async function main({ server, mode, answer, calls }) {
  const seen = { asked: /** @type {string[]} */ ([]), progress: /** @type {number[]} */ ([]) };
  const capabilities = answer ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: "test", version: "0" }, { capabilities, versionNegotiation: { mode } });
  if (answer) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      seen.asked.push(params.message);
      return answer === "accept" ? { action: answer, content: {} } : { action: answer };
    });
  }
  await client.connect(new StdioClientTransport({ command: server, args: ["serve"], env: process.env }));
  const { tools } = await client.listTools();
  const results = await Promise.all(
    calls.map((call, at) => client.callTool(call, { onprogress: ({ progress }) => at === 0 && seen.progress.push(progress) })),
  );
  await client.close();
  const texts = results.map(({ content }) => content[0].text);
  process.stdout.write(JSON.stringify({ ...seen, texts, tools: tools.map(({ name }) => name) }));
}

main(JSON.parse(process.argv[2]));
