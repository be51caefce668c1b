// Refuses, while its user is still there to hear it, whatever would stop a task from starting.
import { loadCatalog } from "../../agents/catalog.ts";
import { hasCode, RimzError } from "../../base/errors.ts";
import { formatBytes } from "../../base/text.ts";
import { withCheckCommand } from "../../land/check/command.ts";
import { type LaunchPreview, previewLaunch } from "../../launch/dry-run/preview-launch.ts";
import { checkLaunch } from "../../launch/launch.ts";
import { resolveBase } from "../../worktree/register/base.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { isStrangers } from "../../worktree/tree/marker.ts";
import { unattendedMember } from "../unattended.ts";
import { type Assignment, findTask, type Task } from "./records.ts";
import { treeNameOf } from "./view.ts";

/** Leaves room in one argument for what a later turn is told. */
export const LONGEST_PROMPT = 100_000;
const MOST_TRIES = 20;

export interface Plan {
  assignment: Assignment;
  after: string | undefined;
  /** Absent while the pool has no slot free. */
  preview: LaunchPreview | undefined;
}

export async function planTask(context: Context, asked: Assignment, afterId?: string): Promise<Plan> {
  const { repo, config, reporter } = context;
  const prompt = asked.prompt.replaceAll("\r\n", "\n");
  requireUsable({ ...asked, prompt });
  const parent = afterId === undefined ? undefined : findTask(context, afterId);
  if (asked.land && !asked.noCheck) await withCheckCommand(context, { orElse: "; or pass --no-check" });

  // Work that began confined goes on so.
  const hasIsolation = Object.values(asked.isolation).some((value) => value !== undefined);
  const isInherited = parent && !hasIsolation && parent.assignment.isolation.mode !== "host";
  const assignment = { ...asked, prompt, isolation: isInherited ? parent.assignment.isolation : asked.isolation };
  const member = unattendedMember(await loadCatalog(config, reporter), asked.agent, asked.args);
  const headless = { run: () => Promise.reject(new Error("a dry run starts nothing")) };
  const request = { ...assignment, spec: asked.agent, member, root: repo.root, room: repo.root, headless };
  const checked = (await checkLaunch({ ...request, dryRun: true }, reporter))!;
  const preview = await previewLaunch(checked).catch((error: unknown) => {
    if (!hasCode(error, "POOL_FULL")) throw error;
    return undefined;
  });
  const standing = preview?.worktree?.tree;
  const isUnvouched = standing ? isStrangers(standing.marker) : checked.request.pullRequest?.pull.isStrangers;
  if (isUnvouched && checked.isolation.mode === "host" && !asked.tree.trustPr) throw strangersCode();
  if (preview?.worktree?.action === "enter-unmarked")
    throw new RimzError("NAME_TAKEN", `rimz did not make ${preview.cwd}`, "take it over with `rimz worktree adopt`");
  if (parent) requireFollowable(context, parent, asked, preview);

  // The main checkout may be on another branch by the time that the task starts.
  const { base = config.agents.worktree.base ?? "head", checkout } = asked.tree;
  if (!parent && /^(head|HEAD)$/.test(base) && (checkout ?? asked.fromPr) === undefined) {
    const { ref, commit } = await resolveBase(context, { base });
    assignment.tree = { ...asked.tree, base: ref ?? commit };
  }
  return { assignment, after: parent?.id, preview };
}

/** A headless agent asks nobody before it runs the hooks and servers that a tree's own settings name. */
export function strangersCode(): RimzError {
  return new RimzError(
    "NEEDS_CONFIRMATION",
    "the pull request is a stranger's, and its settings could make an unattended agent run anything",
    "confine the task with --isolation, or read the change and pass --trust-pr",
  );
}

function requireUsable({ prompt, maxTries, timeoutMs = 1, land, noCheck }: Assignment): void {
  if (!(timeoutMs > 0 && Number.isFinite(timeoutMs)))
    throw new RimzError("USAGE", `${timeoutMs} is no time limit`, "give a number of milliseconds, or none");
  if (!prompt.trim()) throw new RimzError("USAGE", "the prompt is empty", "say what the agent should do");
  if (prompt.includes("\0")) throw new RimzError("USAGE", "the prompt is not UTF-8 text", "save it as UTF-8");
  if (Buffer.byteLength(prompt) > LONGEST_PROMPT) {
    const hint = "put the text in a file, and tell the agent to read it";
    throw new RimzError("USAGE", `the prompt is over ${formatBytes(LONGEST_PROMPT)}`, hint);
  }
  if (!Number.isInteger(maxTries) || maxTries < 1 || maxTries > MOST_TRIES)
    throw new RimzError("USAGE", `--tries takes a whole number from 1 to ${MOST_TRIES}`, "it counts all the turns");
  if (noCheck && !land && maxTries > 1)
    throw new RimzError("USAGE", "with --no-check there is nothing to try again for", "leave out --tries");
}

function requireFollowable({ reporter }: Context, parent: Task, asked: Assignment, preview: Plan["preview"]): void {
  const { base, checkout } = asked.tree;
  if ((base ?? checkout ?? asked.fromPr) !== undefined) {
    const hint = "leave out --base, --checkout and --from-pr";
    throw new RimzError("USAGE", `--after starts from the work of ${parent.id}`, hint);
  }
  const existing = asked.tree.name && preview?.worktree?.tree?.name;
  if (existing && existing !== treeNameOf(parent)) {
    const message = `tree ${existing} is there already, so it cannot start from the work of ${parent.id}`;
    throw new RimzError("NAME_TAKEN", message, "choose another name");
  }
  if (asked.land && !parent.assignment.land)
    reporter.warn(`${parent.id} does not land by itself, and this task can land only once it has`);
}
