// A model that follows a script: a cue in a user's message starts its steps, and each tool result moves on to the next.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { DIALECTS } from "./dialects.ts";

export class MockModel {
  /** The requests that offered tools. Those that do not ask for titles and the like. */
  requests = [];
  #scripts = new Map();
  #server = createServer((request, response) => void this.#answer(request, response).catch(() => response.destroy()));

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** A step is `{ text }`, `{ call: pattern, input }` or `{ status }`, and with `after` it waits for that promise. */
  on(cue, ...steps) {
    this.#scripts.set(cue, steps);
  }

  /** The latest request in which a user said this. */
  heard(words) {
    return this.requests.findLast(({ inputs }) => inputs.some(({ text }) => text?.includes(words)));
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #answer(request, response) {
    const raw = await readText(request);
    const dialect = DIALECTS.find(({ path }) => path.test(request.url));
    if (!dialect || request.method !== "POST") return response.writeHead(404).end("{}");
    const body = JSON.parse(raw);
    const asked = { ...dialect.read(body), raw };
    if (asked.tools.length > 0) this.requests.push(asked);
    const { text = "Finished.", call, input, status, after } = (asked.tools.length > 0 && this.#stepFor(asked)) || {};
    await after;
    if (status) {
      const error = { type: "invalid_request_error", code: status, message: "scripted failure" };
      return response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    }
    const tool = call && asked.tools.find(({ namespace = "", name }) => call.test(namespace + name));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect.events({ text: call ? `No tool matches ${call}.` : text, tool, input }, body))
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  }

  #stepFor({ inputs }) {
    const cueIn = ({ text }) => [...this.#scripts.keys()].findLast((cue) => text?.includes(cue));
    const at = inputs.findLastIndex(cueIn);
    return at >= 0 && this.#scripts.get(cueIn(inputs[at]))[inputs.slice(at).filter(({ result }) => result).length];
  }
}
