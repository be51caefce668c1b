// One turn of a task's agent, and the commit of what it left.
import { join } from "node:path";
import { loadCatalog } from "../../agents/catalog.ts";
import { userShell } from "../../agents/programs.ts";
import { formatDuration, readDuration } from "../../base/duration.ts";
import { RimzError } from "../../base/errors.ts";
import { entryAt, readText } from "../../base/files.ts";
import { catchInterrupts } from "../../base/interrupts.ts";
import { someOf } from "../../base/text.ts";
import { findOperation } from "../../git/operations.ts";
import { currentBranch, mergeBase } from "../../git/queries.ts";
import { panesOf, whoIsBusy } from "../../land/panes.ts";
import { treeSpecOf } from "../../launch/workspace.ts";
import { connect } from "../../room/client.ts";
import { isConfined } from "../../sandbox/choice.ts";
import { commitWork } from "../../worktree/commit/commit-work.ts";
import { mergeIntoTree } from "../../worktree/commit/merge-in.ts";
import { programFor } from "../../worktree/run-command.ts";
import { holdTree } from "../../worktree/tree/holders.ts";
import { isStrangers } from "../../worktree/tree/marker.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { strangersCode } from "../queue/plan.ts";
import { predates, saveTask, tagOf, treeOf } from "../queue/records.ts";
import { commitMessage, runTurn, unattendedMember } from "../unattended.ts";
import { begin, requireTree, type Result, routeOf, type TaskContext } from "./context.ts";
import { startingPoint } from "./starting-point.ts";

/** Returns how it failed, if it did. */
export async function takeTurn(context: TaskContext): Promise<Result | undefined> {
  const { repo, config, reporter, task, log } = context;
  const { assignment, signal } = task;
  const own = treeOf(repo, task);
  if (own) hold(context, own);
  else begin(context, "preparing its tree", { setback: undefined });
  const mending = task.setback && (await prepareMending(context, task.setback.log));
  const member = unattendedMember(await loadCatalog(config, reporter), assignment.agent, assignment.args);
  if (member.program.type === "agent" && signal?.trees.length)
    member.program.agent.instructions.push(
      `The signal ${signal.name} about ${signal.trees.join(", ")} began this task.`,
    );

  const { model, args, isolation, timeoutMs = readDuration(config.tasks.timeout) ?? Infinity } = assignment;
  const prompt = [assignment.prompt, ...(mending?.advice ?? [])].join("\n\n");
  const stopping = new AbortController();
  let branch: string | undefined;
  let stopCatching = () => {};
  async function onStart(tree: Tree): Promise<void> {
    // A stranger may have pushed since the task was added.
    if (isStrangers(tree.marker) && !isConfined(tree)) throw strangersCode();
    if (predates(tree, task)) await requireNobodyBusy(context, tree);
    hold(context, tree);
    saveTask(repo, task, { tree: { name: tree.name, id: tree.marker.id } });
    branch = (await currentBranch(tree)) ?? tree.marker.branch ?? undefined;
    await showTree(context, tree, branch ?? null);
    const tries = task.tries + 1;
    begin(context, `${assignment.agent} is working${tries > 1 ? `, on try ${tries}` : ""}`, { tries });
    // An agent gets time to save its conversation.
    stopCatching = catchInterrupts((signal) => {
      context.noteSignal(signal);
      stopping.abort();
    });
  }
  const { exitCode, timedOut, conversation } = await runTurn(
    context,
    { ...(await startingPoint(context)), member, prompt, model, args, isolation },
    {
      log,
      limit: { ms: timeoutMs },
      tag: tagOf(repo, task),
      stop: stopping.signal,
      hold: { holder: `task ${task.id}`, holderKind: "run" },
      continues: mending && task.conversation,
      onStart,
    },
  ).finally(() => stopCatching());
  saveTask(repo, task, { exitCode, conversation });

  const unfinished = await commitTurn(context, branch, mending?.subject);
  if (timedOut) return { state: "failed", reason: `the agent was stopped after ${formatDuration(timeoutMs)}` };
  return exitCode === 0 ? unfinished : { state: "failed", reason: `the agent exited with ${exitCode}` };
}

function hold(context: TaskContext, { adminDir }: Tree): void {
  const earlier = context.release;
  context.release = holdTree(adminDir, { pid: process.pid, label: `task ${context.task.id}`, kind: "run" });
  earlier();
}

/** The task would commit another agent's edits along with its own. */
async function requireNobodyBusy(context: TaskContext, tree: Tree): Promise<void> {
  const { id } = context.task;
  const busy = whoIsBusy(tree, await panesOf(context));
  if (busy)
    throw new RimzError("TREE_KEPT", `${tree.name} is taken: ${busy}`, `once that is over: rimz task retry ${id}`);
}

/** Tells the room which tree the pane now stands for. */
async function showTree(context: TaskContext, tree: Tree, branch: string | null): Promise<void> {
  const { repo, task } = context;
  const shell = await programFor(context, tree, { argv: [userShell()] }, { terminal: true });
  // What the user does in a shell split off from here is no part of the task.
  const { RIMZ_TASK: _task, RIMZ_LOOP: _loop, ...env } = shell.env;
  using room = await connect(repo.root);
  const spec = { ...treeSpecOf(tree, branch, repo.root), reclaim: false };
  await room?.request("tasks.enter", { id: task.id, tree: spec, shell: { ...shell, env } });
}

/** Brings the target into the tree, as an agent that may only edit files cannot, and words what is left to do. */
async function prepareMending(context: TaskContext, log: string | undefined) {
  const { repo, config, task } = context;
  const { tree, destination, parent, report } = await routeOf(context);
  const { name } = destination;
  const merged = parent || report.dirty ? [] : await mergeIntoTree(context, tree, destination);
  const paths = [...new Set([...merged, ...withMarkers(tree, task.setback?.paths ?? [])])];
  saveTask(repo, task, { setback: { log, paths } });

  const conflicts =
    `Meanwhile ${name} has moved on. It has been merged into your tree, with conflicts in: ${someOf(paths, 50)}. ` +
    "Edit those files so that they keep what both sides meant to do, and remove the conflict markers.";
  const failure =
    `The check, ${config.check.command}, fails with your work on top of ${name}. ` +
    `Fix the cause without weakening a test. Its output ends:\n\n${log}`;
  const advice = [
    "You have worked on this already, and your changes are in the worktree. You need not run git: what you leave is committed.",
    ...(paths.length > 0 ? [conflicts] : []),
    ...(log === undefined ? [] : [failure]),
  ];
  return { advice, subject: paths.length > 0 ? `Resolve the conflicts with ${name}` : "Make the check pass" };
}

/** Commits nothing that the agent left half done, and says so. */
async function commitTurn(context: TaskContext, ownBranch?: string, subject?: string): Promise<Result | undefined> {
  const { repo, task, log } = context;
  const tree = requireTree(context);
  const paths = withMarkers(tree, task.setback?.paths ?? []);
  if (paths.length > 0)
    return { state: "failed", reason: `the agent left conflicts in ${someOf(paths)}`, setback: { paths } };
  const operation = await findOperation(repo, tree.adminDir);
  const isOwnMerge = operation?.name === "a merge" && task.setback?.paths.length;
  if (operation && !isOwnMerge) return { state: "failed", reason: `the agent left ${operation.name} unfinished` };

  // Some other base would have the commits of an agent that rebased squashed onto it.
  const { base_ref: cut } = tree.marker;
  const base = (await mergeBase({ git: tree.git.withoutFiles() }, cut, "HEAD")) ?? cut;
  const message = subject ?? commitMessage(task.assignment.prompt);
  const leftOut = await commitWork(context, tree, { message, base, ownBranch, tag: tagOf(repo, task) });
  if (leftOut.length > 0) log.note(`seeds and their copies stay out of the commit: ${someOf(leftOut)}`);
  return undefined;
}

function withMarkers(tree: Tree, paths: string[]): string[] {
  const hasMarkers = (file: string) => entryAt(file)?.isFile() && /^(<{7}|>{7}) /m.test(readText(file) ?? "");
  return paths.filter((path) => hasMarkers(join(tree.path, path)));
}
