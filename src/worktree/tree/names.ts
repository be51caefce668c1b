import { RimzError } from "../../base/errors.ts";
import type { Marker } from "./marker.ts";

const SEGMENT = /^[\p{L}\p{M}\p{N}_-][\p{L}\p{M}\p{N}._-]*$/u;
/** Leaves room within a file system's 255 bytes for the suffixes of locks and saved records. */
const MAX_BYTES = 180;

const ADJECTIVES =
  `amber bold brisk calm clear crisp deft eager fair fleet fond frank gentle glad grand hardy keen kind lively lucid
  mellow merry mild nimble noble plain proud quick quiet rapid ready rustic sage sharp sleek snug spry steady still sunny
  swift tidy vivid warm wise witty young zesty`.split(/\s+/);
const NOUNS =
  `aspen basin birch bluff brook canyon cedar cliff comet coral cove creek delta dune ember fern fjord glade grove harbor
  heron isle lagoon larch maple marsh meadow mesa moss oasis orchard otter pebble pine prairie quarry reef ridge river spruce
  summit thicket tide trail tundra valley willow wren`.split(/\s+/);

/** The name of a tree's folder and channel. */
export function dashed(name: string): string {
  return name.replaceAll("/", "-");
}

/** A tree answers to its dashed name, but `api-v2/auth` is not `api/v2-auth`, though their folders would be one. */
export function answersTo({ name, written_name: written, branch }: Marker, wanted: string): boolean {
  const spelling = written ?? (branch !== null && dashed(branch) === name ? branch : wanted);
  return wanted === name || (wanted === spelling && dashed(wanted) === name);
}

/** Every valid name is a valid branch name too. */
export function isValidName(name: string): boolean {
  const segments = name.split("/");
  const wellFormed = segments.every((segment) => SEGMENT.test(segment) && !segment.endsWith(".lock"));
  return wellFormed && !/^-|\.\.|\.$|^HEAD$/.test(name) && Buffer.byteLength(name) <= MAX_BYTES;
}

export function checkName(name: string): void {
  if (isValidName(name)) return;
  const hint = name.startsWith("#")
    ? `leave out the #: \`${name.slice(1)}\` makes the channel ${name}`
    : `use up to ${MAX_BYTES} letters, digits and ._- that make a valid branch name, such as feat-a or fix/login`;
  throw new RimzError("INVALID_NAME", `\`${name}\` is not a valid tree name`, hint);
}

/** A valid tree name close to any branch name. */
export function nameForBranch(branch: string): string {
  return branch.replace(/[^\p{L}\p{M}\p{N}._/-]+/gu, "-").replace(/^-+/, "");
}

/** A name such as `brisk-harbor`. Pairs run out in a crowded repository, so later attempts add a number. */
export function generateName(attempt: number): string {
  const pick = (words: string[]) => words[Math.floor(Math.random() * words.length)];
  return [pick(ADJECTIVES), pick(NOUNS), ...(attempt > 20 ? [attempt] : [])].join("-");
}
