// A world's files as one JSON value, which can be unpacked under another root and at a later date.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

const PLACEHOLDER = "/placeholder";

const isText = (bytes) => isUtf8(bytes) && !bytes.includes(0);
const deflate = (bytes) => gzipSync(bytes).toString("base64");
const inflate = (content) => gunzipSync(Buffer.from(content, "base64"));

/** An entry is `[path, mode, kind, content]`, and a folder comes before what is in it. */
export function pack(root, names) {
  const entries = names.flatMap((name) => entriesAt(root, name));
  return { capturedAt: new Date().toISOString(), entries: relocate(entries, root, PLACEHOLDER) };
}

/** Records expire, so each of their dates is moved on by the image's age. */
export async function unpack({ capturedAt, entries }, root) {
  const age = Date.now() - Date.parse(capturedAt);
  const redate = (text) =>
    text.replace(/\d{4}-\d\d-\d\dT[\d:.]{12}Z/g, (date) => new Date(Date.parse(date) + age).toISOString());
  for (const [name, mode, kind, content] of relocate(entries, PLACEHOLDER, root)) {
    const path = join(root, name);
    if (kind === "folder") fs.mkdirSync(path, { recursive: true });
    if (kind === "text") fs.writeFileSync(path, name.endsWith(".json") ? redate(content) : content);
    if (kind === "gzip") fs.writeFileSync(path, inflate(content));
    if (kind === "socket") await makeDeadSocket(root, path);
    if (kind === "link") fs.symlinkSync(content, path);
    else fs.chmodSync(path, mode);
  }
}

function entriesAt(root, name) {
  const path = join(root, name);
  const stat = fs.lstatSync(path);
  const entry = (kind, content = "") => [name, (stat.mode & 0o777).toString(8), kind, content];
  if (stat.isDirectory())
    return [entry("folder"), ...fs.readdirSync(path).flatMap((inner) => entriesAt(root, join(name, inner)))];
  if (stat.isSymbolicLink()) return [entry("link", fs.readlinkSync(path))];
  if (stat.isSocket()) return [entry("socket")];
  const bytes = fs.readFileSync(path);
  return [isText(bytes) ? entry("text", bytes.toString()) : entry("gzip", deflate(bytes))];
}

/** rimz names things after the first 12 or 16 digits of a path's SHA-256, and a launch after that of a key with one. */
function relocate(entries, from, to) {
  const changes = new Map([[from, to]]);
  const apply = (text) => [...changes].reduce((result, [old, fresh]) => result.replaceAll(old, fresh), text);
  const digest = (text, length) => createHash("sha256").update(text).digest("hex").slice(0, length);
  const follow = (text) => {
    const moved = apply(text);
    for (const length of [16, 12]) changes.set(digest(text, length), digest(moved, length));
  };
  const texts = entries.flatMap(([, , kind, content]) => (kind === "text" ? content : [])).join("\n");
  const named = texts.match(new RegExp(`${from}[\\w./-]*`, "g"));
  const folders = entries.flatMap(([name, , kind]) => (kind === "folder" ? join(from, name) : []));
  for (const path of new Set([...named, ...folders])) follow(path);
  for (const [, key] of texts.matchAll(/"key": "(.*)"/g)) follow(key);
  return entries.map(([name, mode, kind, content]) => {
    if (kind !== "gzip") return [apply(name), mode, kind, apply(content)];
    const bytes = name.endsWith(".tar") ? rewriteTar(inflate(content), apply) : inflate(content);
    if (bytes.includes(from)) throw new Error(`${name} is not text, so the path in it cannot be moved`);
    return [apply(name), mode, kind, deflate(bytes)];
  });
}

/** Changes the text files and links in an archive, and drops the names of their owners. */
function rewriteTar(archive, change) {
  const blocks = (size) => Math.ceil(size / 512) * 512;
  const parts = [];
  for (let at = 0; archive[at];) {
    const header = Buffer.from(archive.subarray(at, at + 512));
    const size = Number.parseInt(header.toString("latin1", 124, 136), 8);
    const stored = archive.subarray(at + 512, at + 512 + size);
    const body = isText(stored) ? Buffer.from(change(stored.toString())) : stored;
    header.write(body.length.toString(8).padStart(11, "0"), 124);
    const target = change(header.toString("utf8", 157, 257).replaceAll("\0", ""));
    header.fill(0, 157, 257).write(target, 157, 100);
    header.fill(0, 265, 329).fill(" ", 148, 156);
    const checksum = header.reduce((sum, byte) => sum + byte, 0);
    header.write(`${checksum.toString(8).padStart(6, "0")}\0`, 148);
    parts.push(header, Buffer.concat([body], blocks(body.length)));
    at += 512 + blocks(size);
  }
  return Buffer.concat([...parts, Buffer.alloc(1024)]);
}

/** Closing a server deletes its socket, unless that has been renamed. */
async function makeDeadSocket(root, path) {
  const server = createServer().listen(join(root, "socket"));
  await once(server, "listening");
  fs.renameSync(join(root, "socket"), path);
  server.close();
}
