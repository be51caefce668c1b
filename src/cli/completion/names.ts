// Names that are looked up when Tab is pressed. Nothing here changes anything, or starts a room.
import { silent } from "../../base/reporter.ts";
import { excerpt } from "../../base/text.ts";
import { workingFolder } from "../../base/working-folder.ts";
import { ConfigSchema } from "../../config/load.ts";
import { type Shape, unwrap } from "../../config/shape.ts";
import { MODES } from "../../config/tables/agents.ts";
import { refsAt, shortRef } from "../../git/queries.ts";
import { openRepository } from "../../git/repository.ts";
import { configAround } from "../../worktree/open.ts";
import { listTrees } from "../../worktree/tree/trees.ts";
import type { Completion } from "../command.ts";

export type Lookup = Exclude<Completion, readonly string[] | "path">;

/** The user's shell stands still meanwhile. */
const ROOM_PATIENCE_MS = 1000;

const LOOKUPS: Record<Lookup, (current: string) => Promise<Candidate[]>> = {
  tree: async () => listTrees(await openRepository(workingFolder())).map(({ name }) => ({ value: name })),
  slot: async () =>
    listTrees(await openRepository(workingFolder())).flatMap(({ name, marker }) =>
      marker?.pool ? { value: name } : [],
    ),
  "removed-tree": removedTrees,
  team: async () => savedIn(await catalog()).filter(({ about }) => about === "team"),
  layout: layoutNames,
  address: addresses,
  branch: async () => {
    const refs = await refsAt(await openRepository(workingFolder()), "refs/heads", "refs/remotes");
    return [...refs.keys()].flatMap((ref) => (ref.endsWith("/HEAD") ? [] : { value: shortRef(ref) }));
  },
  base: async (current) => [...(await LOOKUPS.branch(current)), ...(await LOOKUPS.tree(current))],
  "config-key": async () => keysOf(ConfigSchema, []),
  async task() {
    const tasks = (await import("../../tasks/queue/records.ts")).listTasks(await reading());
    return tasks.map(({ id, state, assignment }) => ({
      value: id,
      about: `${state}: ${excerpt(assignment.prompt, 40)}`,
    }));
  },
  loop: async () =>
    (await import("../../tasks/loops/records.ts")).listLoops(await reading()).map(({ name }) => ({ value: name })),
  template: async () =>
    (await import("../../sandbox/docker/templates.ts")).listTemplates().map(({ name }) => ({ value: name })),
};

export function namesOf(lookup: Lookup, current: string): Promise<Candidate[]> {
  return LOOKUPS[lookup](current);
}

const reading = async () => ({ repo: await openRepository(workingFolder()), reporter: silent });

async function catalog() {
  const { loadCatalog } = await import("../../agents/catalog.ts");
  return loadCatalog(await configAround(workingFolder(), silent, { lenient: true }), silent);
}

function savedIn({ saved }: Awaited<ReturnType<typeof catalog>>): Candidate[] {
  return [...saved].flatMap(([value, found]) => (found instanceof Error ? [] : { value, about: found.type }));
}

async function layoutNames(current: string): Promise<Candidate[]> {
  const known = await catalog();
  const labelled = (names: Iterable<string>, about: string) => [...names].map((value) => ({ value, about }));
  // Modes would swamp the list, so they wait for the dash.
  const withModes = [...known.kinds.values()].flatMap(({ name, modes }) =>
    current.includes(`${name}-`) ? MODES.filter((mode) => modes?.[mode]).map((mode) => `${name}-${mode}`) : [],
  );
  return [
    { value: "term", about: "a shell" },
    ...labelled([...known.kinds.keys(), ...withModes], "agent"),
    ...labelled(known.commands.keys(), "command"),
    ...labelled(known.profiles.keys(), "profile"),
    ...savedIn(known),
  ];
}

async function removedTrees(): Promise<Candidate[]> {
  const { listSaved } = await import("../../worktree/undo/records.ts");
  return listSaved(await reading()).map(({ record }) => ({ value: record.name }));
}

async function addresses(current: string): Promise<Candidate[]> {
  const panes = await (await import("../../room/client.ts")).listPanes(undefined, { lifeMs: ROOM_PATIENCE_MS });
  // With one channel a handle says it all.
  const qualified = current.includes("#") || new Set(panes.map(({ channel }) => channel)).size > 1;
  return panes.flatMap(({ handle, channel, status }) => {
    const where = qualified ? `#${channel}` : "";
    return [
      { value: `@${handle}${where}`, about: status },
      { value: `@all${where}`, about: "everyone in the channel" },
    ];
  });
}

function keysOf(shape: Shape, path: string[]): Candidate[] {
  const { entries } = unwrap(shape);
  if (!entries) return [{ value: path.join("."), about: shape.description }];
  return Object.entries(entries).flatMap(([key, inner]) => keysOf(inner, [...path, key]));
}

export interface Candidate {
  value: string;
  about?: string | undefined;
}
