// What the room's worker finds out for the sidebar.
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { entryAt, namesIn } from "../base/files.ts";
import { pick } from "../base/records.ts";
import { silent } from "../base/reporter.ts";
import { CheckoutGit, gitDirOf } from "../git/checkout.ts";
import { currentBranch } from "../git/queries.ts";
import { findRepository, type Repository } from "../git/repository.ts";
import { currentTry } from "../git/try-record.ts";
import { latestFolder } from "../land/check/results.ts";
import type { Checkout, CheckoutFacts, Jobs, Place, Sighting } from "../room/trees/git-worker.ts";
import { configAround, openContext } from "../worktree/open.ts";
import { repositoriesFolder } from "../worktree/register/known-repositories.ts";
import type { Context } from "../worktree/tree/context.ts";
import { promptOf } from "../worktree/tree/prompt.ts";
import { listTrees, readTree } from "../worktree/tree/trees.ts";
import { type Agent, agentsAtWork } from "./agents.ts";
import { statusOn } from "./other-machine.ts";
import { inOrder, type Unreachable } from "./report.ts";
import { askRooms, openRepositories } from "./sources.ts";
import { needsUser, STAGES, stagesOf } from "./stages.ts";

/** Nothing else waits for the host meanwhile. */
const LONGEST_SILENCE_MS = 10_000;

/** The room knows its own agents, so only headless runs count here. */
export async function describe(checkouts: Checkout[]): Promise<CheckoutFacts[]> {
  const described = [...new Set(checkouts.map(({ root }) => root))].map(async (root) => {
    if (!(await findRepository(root).catch(() => undefined))) return [];
    const own = checkouts.filter((checkout) => checkout.root === root);
    return describeIn(await openContext(root, silent, "read", { lenient: true }), own);
  });
  return (await Promise.all(described)).flat();
}

async function describeIn(context: Context, checkouts: Checkout[]): Promise<CheckoutFacts[]> {
  // The sidebar can watch for a first result only in a folder that is there.
  if (context.config.check.command) mkdirSync(latestFolder(context.repo), { recursive: true, mode: 0o700 });
  const shared = sharedFolders(context.repo);
  const trees = listTrees(context.repo).filter(({ path }) => checkouts.some(({ folder }) => folder === path));
  const staged = await stagesOf(context, agentsAtWork([]), trees);
  const facts = checkouts.map(async ({ channel, folder }): Promise<CheckoutFacts | []> => {
    const found = staged.find(({ tree }) => tree.path === folder);
    if (found) {
      const gitFolders = [...shared, found.tree.adminDir];
      return {
        channel,
        ...pick(found, "branch", "stage", "prompt", "dirty", "check"),
        needsUser: needsUser(found.stage),
        gitFolders,
      };
    }
    const top = (await findRepository(folder).catch(() => undefined))?.checkout;
    const git = top === undefined ? undefined : CheckoutGit.at(top);
    const branch = git && (await currentBranch({ git }).catch(() => undefined));
    if (branch === undefined) return [];
    const trying = top === context.repo.root ? currentTry(context.repo)?.name : undefined;
    return {
      channel,
      branch,
      trying,
      stage: null,
      needsUser: false,
      prompt: null,
      dirty: false,
      check: null,
      gitFolders: shared,
    };
  });
  return (await Promise.all(facts)).flat();
}

/** Where a commit, a fetch or a check leaves a trace. */
function sharedFolders(repo: Repository): string[] {
  const remotes = namesIn(join(repo.commonDir, "refs/remotes")).map((name) => `refs/remotes/${name}`);
  const refs = ["", "refs/heads", ...remotes, "reftable"].map((name) => join(repo.commonDir, name));
  return [...refs, latestFolder(repo)].filter(entryAt);
}

/** The blocked agents of the other rooms. It reads no tree's files, and so is quick. */
export async function agentsBeyond(root: string): Promise<Jobs["agents"]["answer"]> {
  const [{ panes, unreachable }, config] = await Promise.all([
    askRooms(),
    configAround(root, silent, { lenient: true }),
  ]);
  const others = panes.filter(({ room }) => room !== root);
  const places = others.flatMap(({ room, status, tree: held, channel, id, reason }): Place | [] => {
    if (status !== "blocked") return [];
    const adminDir = held && gitDirOf(held.path);
    const tree = adminDir ? readTree(adminDir) : undefined;
    const about = (tree?.marker && promptOf(tree)) ?? reason;
    const where = { host: null, room, repo: tree?.marker?.repo_root ?? room, path: held?.path ?? null };
    return { ...where, name: held?.name ?? channel, stage: status, about, address: id };
  });
  const rooms = [...new Set(others.map(({ room }) => room))].map((room): Place => {
    return { host: null, room, repo: room, name: "", path: null, stage: "room", about: null, address: null };
  });
  const unanswered = unreachable.filter(({ repo }) => repo !== root);
  return { places, rooms, silent: unanswered.map(nameOf), hosts: config.remote.hosts };
}

/** The trees of this machine that need the user and have no pane in the room of `root`, less the blocked. */
export async function treesBeyond(root: string): Promise<Jobs["trees"]["answer"]> {
  const [{ contexts }, { panes }] = await Promise.all([openRepositories(), askRooms()]);
  const agents = agentsAtWork(panes);
  const isHere = (path: string) => panes.some(({ room, tree }) => room === root && tree?.path === path);
  const found = contexts.map(async (context) => {
    const { repo } = context;
    const trees = listTrees(repo).filter(({ path }) => !isHere(path));
    // One that cannot be read is named by `rimz status`, and must not cost the others their place.
    const staged = await stagesOf(context, agents, trees).catch(() => []);
    const places = staged.flatMap(({ tree: { name, path }, stage, prompt, agents: own }): Place | [] => {
      if (stage === "blocked" || !needsUser(stage)) return [];
      const pane = panes.find(({ tree }) => tree?.path === path);
      const way = wayTo(own) ?? { room: pane?.room ?? repo.root, address: pane?.id ?? null };
      return { host: null, repo: repo.root, name, path, stage, about: prompt, ...way };
    });
    return { places, folders: [...sharedFolders(repo), ...trees.map(({ adminDir }) => adminDir)] };
  });
  const all = await Promise.all(found);
  const rank = ({ stage }: Place) => STAGES.findIndex((known) => known === stage);
  const places = all.flatMap((one) => one.places).sort((a, b) => rank(a) - rank(b));
  // A repository's first tree leaves a trace in the last.
  return {
    places,
    silent: [],
    gitFolders: [...all.flatMap(({ folders }) => folders), repositoriesFolder()].filter(entryAt),
  };
}

export async function needsOn(host: string): Promise<Sighting> {
  const { trees, outside, unreachable } = await statusOn(host, { silenceMs: LONGEST_SILENCE_MS });
  const rows = inOrder([...trees, ...outside]).filter(({ stage }) => needsUser(stage));
  const places = rows.flatMap(({ repo, name, path, stage, prompt, agents }) => {
    const blocked = agents.filter(({ status }) => status === "blocked");
    return (stage === "blocked" ? blocked.map((agent) => [agent]) : [agents]).map((own): Place => {
      const way = wayTo(own) ?? { room: repo, address: null };
      return { host, repo, name, path, stage, about: prompt ?? own[0]?.reason ?? null, ...way };
    });
  });
  return { places, silent: unreachable.map(nameOf) };
}

function wayTo(agents: Agent[]): Pick<Place, "room" | "address"> | undefined {
  const { room, address } = agents.find((agent) => agent.address) ?? {};
  return room && address ? { room, address } : undefined;
}

function nameOf({ host, repo }: Unreachable): string {
  return [host, repo && basename(repo)].filter(Boolean).join(":");
}
