// The `rimz` that a confined program finds. It can only hand a message, or an MCP stream, to its supervisor on the host.
const { readFileSync } = require("node:fs");
const { connect } = require("node:net");
const { json } = require("node:stream/consumers");
const { finished } = require("node:stream/promises");

const USAGE =
  "in isolation, the only commands are: rimz mcp, and rimz message @HANDLE [TEXT] [--file F] [--steer] [--wait]";

/** A message may well start with a dash, so only these exact words are flags. */
function parse(words) {
  const request = { steer: false, wait: false };
  const rest = [];
  while (words.length > 0) {
    const word = words.shift();
    if (word === "--") rest.push(...words.splice(0));
    else if (word === "--steer" || word === "--wait") request[word.slice(2)] = true;
    else if (word === "--file") request.text = readFileSync(words.shift()?.replace(/^-$/, "/dev/stdin") ?? "", "utf8");
    else rest.push(word);
  }
  const [command, address, text = request.text, ...extra] = rest;
  return command === "message" && text !== undefined && extra.length === 0 ? { ...request, address, text } : undefined;
}

async function send() {
  const request = parse(process.argv.slice(2));
  if (!request) return { exitCode: 2, text: `error: ${USAGE}\n` };
  return json(connect(`${process.env.RIMZ_ENTRY}/messages.sock`).end(JSON.stringify(request)));
}

async function serveTools() {
  const server = connect(`${process.env.RIMZ_ENTRY}/mcp.sock`);
  process.stdin.pipe(server).pipe(process.stdout);
  await finished(server, { writable: false }).finally(() => process.stdin.destroy());
  return { exitCode: 0, text: "" };
}

void (process.argv[2] === "mcp" ? serveTools() : send())
  .catch((error) => ({ exitCode: 1, text: `error: ${error.message}\n` }))
  .then(({ exitCode, text }) => {
    (exitCode === 0 ? process.stdout : process.stderr).write(text);
    process.exitCode = exitCode;
  });
