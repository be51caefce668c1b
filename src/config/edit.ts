// Finds and changes keys in the text of a TOML file, leaving every other byte, comments included, as it is.
import { stringify } from "smol-toml";
import { type AST, parseTOML } from "toml-eslint-parser";
import { isTable, type KeyPath } from "./shape.ts";

interface KeyLocation {
  path: KeyPath;
  node: AST.TOMLTable | AST.TOMLKeyValue;
  /** The path of the table whose body holds the node. */
  within: KeyPath;
}

/** The line of `path`, or of the nearest table above it that the text has. */
export function lineOf(text: string, path: KeyPath): number | undefined {
  const places = placesIn(text);
  const exact = places.find((place) => startsWith(place.path, path));
  return (exact ?? places.findLast((place) => startsWith(path, place.path)))?.node.loc.start.line;
}

export function withValue(text: string, path: string[], value: unknown): string {
  const places = placesIn(text);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const splice = (from: number, to: number, insert: string) => text.slice(0, from) + insert + text.slice(to);
  const assignment = (within: KeyPath) => `${dotted(path.slice(within.length))} = ${inline(value)}`;

  const enclosing = places.findLast((place) => place.node.type === "TOMLKeyValue" && startsWith(path, place.path));
  if (enclosing?.node.type === "TOMLKeyValue") {
    const old = enclosing.node.value;
    if (enclosing.path.length === path.length) return splice(...old.range, inline(value));
    if (old.type !== "TOMLInlineTable") return splice(...old.range, `{ ${assignment(enclosing.path)} }`);
    const end = old.body.at(-1)?.range[1];
    return end
      ? splice(end, end, `, ${assignment(enclosing.path)}`)
      : splice(...old.range, `{ ${assignment(enclosing.path)} }`);
  }

  // A table that already has a header, or dotted keys, cannot be opened a second time.
  const parent = path.slice(0, -1);
  const neighbour = places.findLast((place) => startsWith(place.path, parent) && startsWith(parent, place.within));
  if (neighbour) {
    const { node } = neighbour;
    const end = (node.type === "TOMLTable" ? node.key : node).range[1];
    const lineEnd = end + text.slice(end).search(/\r?\n|$/);
    return splice(lineEnd, lineEnd, newline + assignment(neighbour.within));
  }
  const before = text.trim() === "" ? [] : [text.trimEnd(), ""];
  return [...before, `[${dotted(parent)}]`, assignment(parent), ""].join(newline);
}

/** Takes out a key, or a table with all that is in it. */
export function withoutValue(text: string, path: string[]): string {
  const place = placesIn(text).findLast((place) => startsWith(place.path, path));
  if (!place) return withoutBareHeader(text, path.slice(0, -1));
  const { node } = place;
  const [before, after] = [text.slice(0, node.range[0]), text.slice(node.range[1])];
  const comma = /^(\s|#.*\n)*,[ \t]*/;
  if (node.parent.type !== "TOMLInlineTable")
    return withoutValue(before.replace(/[ \t]*$/, "") + after.replace(/^[^\n]*\n?/, ""), path);
  return withoutValue(
    comma.test(after) ? before + after.replace(comma, "") : before.replace(/,[ \t]*$/, "") + after,
    path,
  );
}

/** An empty table would still define a profile or a kind. One with comments stays, since they may be keys in waiting. */
function withoutBareHeader(text: string, path: string[]): string {
  const header = placesIn(text).find((place) => place.node.type === "TOMLTable" && dotted(place.path) === dotted(path));
  if (header?.node.type !== "TOMLTable" || header.node.body.length > 0) return text;
  const [before, after] = [text.slice(0, header.node.range[0]), text.slice(header.node.range[1]).trimStart()];
  if (after === "") return before.replace(/(\r?\n)\s*$/, "$1");
  return after.startsWith("[") ? before + after : text;
}

export function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isTable(value)) return stringify({ value }).slice("value = ".length).trimEnd();
  return `{ ${Object.entries(value)
    .map(([key, item]) => `${dotted([key])} = ${inline(item)}`)
    .join(", ")} }`;
}

function placesIn(text: string): KeyLocation[] {
  const visit = (node: KeyLocation["node"], within: KeyPath): KeyLocation[] => {
    if (node.type === "TOMLTable") {
      const path = node.resolvedKey;
      return [{ path, node, within: path }, ...node.body.flatMap((pair) => visit(pair, path))];
    }
    const path = [...within, ...node.key.keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value))];
    const inner = node.value.type === "TOMLInlineTable" ? node.value.body.flatMap((pair) => visit(pair, path)) : [];
    return [{ path, node, within }, ...inner];
  };
  return parseTOML(text, { tomlVersion: "1.1" }).body[0].body.flatMap((node) => visit(node, []));
}

function startsWith(path: KeyPath, prefix: KeyPath): boolean {
  return prefix.every((key, index) => path[index] === key);
}

export function dotted(path: KeyPath): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key))).join(".");
}
