// One run of the check on one commit, unless its files have had that run before.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { lastLines, Log } from "../../base/child/log.ts";
import { readDuration } from "../../base/duration.ts";
import { isOutOfSpace, RimzError, toRimzError } from "../../base/errors.ts";
import { deleteFile, isNearlyFull } from "../../base/files.ts";
import { unlessLocked, withLock } from "../../base/lock.ts";
import { digest } from "../../base/text.ts";
import type { Repository } from "../../git/repository.ts";
import { announce } from "../../room/client.ts";
import { ownCodeFirst } from "../../worktree/editable-install.ts";
import { captureInTree } from "../../worktree/run-command.ts";
import { type ScratchRequest, scratchTag, withScratch } from "../../worktree/scratch.ts";
import { raiseSignal } from "../../worktree/signals.ts";
import { type Context, statePath } from "../../worktree/tree/context.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import type { Destination } from "../destination.ts";
import { resultFormat, resultsFolder, trimResults } from "./results.ts";
import { trustOf } from "./trust.ts";

export interface CheckRequest {
  commit: string;
  /** The trees whose code it holds. */
  trees: Tree[];
  destination: Destination;
  /** What the progress line calls it. */
  label: string;
  again?: boolean | undefined;
}

export interface CheckResult {
  passed: boolean;
  /** How it ended, such as `exit status: 1`. */
  reason: string;
  cached: boolean;
  /** False for a failure that may be the setup's, the disk's or a signal's, and is therefore not remembered. */
  lasts: boolean;
  log: string;
}

const WAIT_MS = 50;

export const landLockPath = (repo: Repository) => statePath(repo, "locks/land");
export const jobsFolder = (repo: Repository) => statePath(repo, "locks/check-jobs");

export async function checkCommit(context: Context, request: CheckRequest): Promise<CheckResult> {
  const { repo } = context;
  const result = await recallOrRun(context, request);
  const { passed, cached, log } = result;
  const { commit, destination } = request;
  const names = commit === destination.commit ? [] : request.trees.map(({ name }) => name);
  if (!passed) raiseSignal(repo, "check.failed", names);
  const type = passed ? "check.passed" : "check.failed";
  await announce(repo.root, { type, names, destination: destination.name, cached, log });
  return result;
}

async function recallOrRun(context: Context, request: CheckRequest): Promise<CheckResult> {
  const { repo, config, reporter } = context;
  const { label, ...trust } = trustOf(context, request.trees);
  const files = await repo.git.text(["rev-parse", `${request.commit}^{tree}`]);
  const key = digest(JSON.stringify([files, config.check.command, label]), 32);
  const [record, log] = [join(resultsFolder(repo), `${key}.json`), join(resultsFolder(repo), `${key}.log`)];
  const setup = digest(JSON.stringify([config.check.timeout, config.agents.worktree]));
  const onWait = () => reporter.step(`waiting for another check, to check ${request.label}`);

  return withLock(statePath(repo, "locks/checks", key), { what: "the check", waitMs: Infinity, onWait }, async () => {
    const known = request.again ? undefined : resultFormat.tryRead(record);
    if (known && (known.passed || known.setup === setup)) return { ...known, cached: true, lasts: true, log };
    const { lasts, ...result } = await withJob(context, onWait, (job) => {
      trimResults(repo);
      for (const path of [record, log, `${log}.old`]) deleteFile(path);
      mkdirSync(resultsFolder(repo), { recursive: true, mode: 0o700 });
      return run(context, request, { name: ["rimz-check", label, job].filter(Boolean).join("-"), trust }, log);
    });
    if (lasts) resultFormat.write(record, { ...result, setup }, { durable: false });
    return { ...result, cached: false, lasts, log };
  });
}

/** Waits until fewer than `check.jobs` checks are running. */
async function withJob<T>(
  { repo, config }: Context,
  onWait: () => void,
  work: (job: number) => Promise<T>,
): Promise<T> {
  for (; ; await delay(WAIT_MS)) {
    for (let job = 1; job <= config.check.jobs; job++) {
      const done = await unlessLocked(
        withLock(join(jobsFolder(repo), String(job)), { what: "checks", waitMs: 0 }, () => work(job)),
      );
      if (done) return done;
    }
    onWait();
  }
}

async function run(
  context: Context,
  request: CheckRequest,
  scratch: Pick<ScratchRequest, "name" | "trust">,
  logPath: string,
) {
  const { config, reporter } = context;
  const { commit, destination, label } = request;
  const { command = "", timeout } = config.check;
  const show = (line: string | undefined) => reporter.step(`checking ${label}${line ? `: ${line}` : ""}`);
  const log = new Log(logPath, (bytes) => show(lastLines(bytes.toString(), 1)[0]));
  const logging = { ...context, reporter: { step: show, warn: (warning: string) => log.lines(warning) } };
  const base = { label: destination.name, ref: destination.ref, commit: destination.commit };
  try {
    return await withScratch(logging, { ...scratch, commit, base }, async (tree, isPrepared) => {
      log.note(`running \`${command}\` on ${commit.slice(0, 10)} in ${tree.path}`);
      const { exitCode, timedOut, reason } = await captureInTree(
        context,
        tree,
        { argv: ["/bin/sh", "-c", command], env: await ownCodeFirst(context.repo, tree) },
        {
          limit: { ms: readDuration(timeout) ?? Infinity },
          output: [(bytes) => log.write(bytes)],
          daemons: "end",
          tag: scratchTag(tree),
        },
      );
      const passed = exitCode === 0 && !timedOut;
      if (exitCode === 127) log.note("what no committed lockfile installs, check.command or the `created` hook must");
      log.note(passed ? "the check passed" : `the check failed: ${reason}`);
      if (!passed && isNearlyFull(tree.path)) return { passed, reason: `${reason}, on a full disk`, lasts: false };
      return { passed, reason, lasts: passed || (isPrepared && (timedOut || exitCode < 126)) };
    });
  } catch (cause) {
    // A tree can break the hook, the install or a submodule. Any other trouble is no verdict on the code.
    const { code, message } = toRimzError(cause);
    if (
      !["HOOK_FAILED", "FETCH_FAILED", "ERROR", "TIMEOUT"].includes(code) ||
      !(cause instanceof RimzError) ||
      isOutOfSpace(cause)
    )
      throw cause;
    log.lines(message);
    return { passed: false, reason: "its checkout could not be prepared", lasts: false };
  }
}
