// What may stand at the cursor, worked out from the commands' own definitions.
import { setRoot } from "../../base/working-folder.ts";
import { COMMON_FLAGS, takeCommonFlags } from "../arguments.ts";
import type { Command, Completion, Flag } from "../command.ts";
import { loadCommand, route, subcommandsOf } from "../routes.ts";
import type { Candidate } from "./names.ts";

/** `paths` leaves the work to the shell. */
export type Offer = Candidate[] | "paths";

/** `words` follow `rimz`, and the last is the one under the cursor. A failure offers nothing. */
export async function offerFor(words: string[]): Promise<Offer> {
  const current = words.at(-1) ?? "";
  const offer = await choicesAt(words.slice(0, -1), current).catch(() => []);
  if (offer === "paths") return offer;
  const fitting = offer.filter(
    ({ value, about }) => value.startsWith(current) && !/\p{Cc}/u.test(value + (about ?? "")),
  );
  return [...new Map(fitting.map((candidate) => [candidate.value, candidate])).values()];
}

/** A word as the command will get it. It may be unfinished, with its quote still open. */
export function unquote(word: string): string {
  return word.replace(/\\(.)|'([^']*)'?|"([^"]*)"?/g, "$1$2$3");
}

async function choicesAt(before: string[], current: string): Promise<Offer> {
  if (before.includes("--")) return "paths";
  // A flag that still waits for its value is not yet one to take.
  const { words, root } = takeCommonFlags(flagFor(COMMON_FLAGS, before.at(-1))?.value ? before.slice(0, -1) : before);
  if (root) setRoot(root);
  const { path, command, rest } = await route(words.slice(words[0] === "help" ? 1 : 0));
  const flags: Record<string, Flag> = { ...command?.flags, ...COMMON_FLAGS };

  const [, name = "", value] = /^(--[\w-]+)=(.*)$/.exec(current) ?? [];
  if (value !== undefined) return withPrefix(`${name}=`, await valuesOf(flagFor(flags, name)?.complete, value));
  if (current.startsWith("-"))
    return Object.entries(flags).map(([name, { describe }]) => ({ value: `--${name}`, about: describe }));
  const awaited = flagFor(flags, before.at(-1));
  if (awaited?.value) return valuesOf(awaited.complete, current);

  const values = await valuesOf(argumentAt(command, flags, rest), current);
  return rest.length > 0 || values === "paths" ? values : [...(await subcommandsAt(path, current)), ...values];
}

function flagFor(flags: Record<string, Flag>, word: string | undefined): Flag | undefined {
  return Object.entries(flags).find(
    ([name, { alias }]) => word === `--${name}` || (alias && word === `-${alias}`),
  )?.[1];
}

function argumentAt(command: Command | undefined, flags: Record<string, Flag>, rest: string[]): Completion | undefined {
  const given = rest.filter((word, index) => !/^--?[a-z]/i.test(word) && !flagFor(flags, rest[index - 1])?.value);
  const args = Object.values(command?.args ?? {});
  return (args[given.length] ?? args.find(({ takes }) => takes === "many"))?.complete;
}

/** Only those that fit are loaded for their summaries. */
async function subcommandsAt(path: string[], current: string): Promise<Candidate[]> {
  const fitting = subcommandsOf(path).filter((name) => name.startsWith(current));
  const described = fitting.map(async (value) => {
    const command = await loadCommand([...path, value]);
    return command?.hidden ? [] : [{ value, about: command?.group ?? command?.summary }];
  });
  return (await Promise.all(described)).flat();
}

async function valuesOf(completion: Completion | undefined, current: string): Promise<Offer> {
  if (completion === "path") return "paths";
  if (typeof completion !== "string") return (completion ?? []).map((value) => ({ value }));
  const { namesOf } = await import("./names.ts");
  const names = await namesOf(completion, current).catch(() => []);
  return completion === "layout" ? withPrefix(current.replace(/[^,+/( ]*$/, ""), names) : names;
}

function withPrefix(prefix: string, offer: Offer): Offer {
  return offer === "paths" ? offer : offer.map(({ value, about }) => ({ value: prefix + value, about }));
}
