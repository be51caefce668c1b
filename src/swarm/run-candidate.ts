// A candidate's life, as its pane runs it: the agent, the commit of what it left, then the tests.
import { loadCatalog } from "../agents/catalog.ts";
import { headlessCommand } from "../agents/headless.ts";
import { formatDuration } from "../base/duration.ts";
import { messageOf } from "../base/errors.ts";
import { accessOf } from "../launch/pane-spec.ts";
import type { Context } from "../worktree/tree/context.ts";
import { type CandidateContext, type CandidateOptions, record, runIn, withCandidate } from "./candidate/context.ts";
import { grade } from "./candidate/grade.ts";
import { countCommits, lastChangeIn, saveWork } from "./candidate/work.ts";
import { updateCandidate, withSwarmLock } from "./records.ts";
import { refreshSwarm, SERVER_GONE } from "./refresh.ts";

const COMMIT_COUNT_MS = 2000;

export interface RunOptions extends CandidateOptions {
  /** Asked after `stop`: whether somebody meant this candidate, rather than the whole room going down. */
  wasSingledOut: () => boolean;
}

export async function runCandidate(context: Context, id: string, name: string, options: RunOptions): Promise<void> {
  const { repo } = context;
  const { race, candidates } = await withSwarmLock(repo, id, (swarm) => swarm);
  const candidate = candidates.find((candidate) => candidate.name === name);
  if (candidate?.state !== "starting") return;
  try {
    await withCandidate(context, race, candidate, options, async (context) => {
      const fault = await runAgent(context);
      await saveWork(context);
      const reason = fault ?? (await grade(context));
      context.log.note(reason ? `${name} failed: ${reason}` : `${name} is green`);
      record(context, { state: reason ? "failed" : "ready", reason: reason ?? null });
    });
  } catch (error) {
    candidate.ended_at ??= new Date().toISOString();
    // After a stop the room is about to kill whatever is left here, so a later command commits the work.
    if (options.stop?.aborted)
      return updateCandidate(repo, race, candidate, { reason: options.wasSingledOut() ? "stopped" : SERVER_GONE });
    updateCandidate(repo, race, candidate, { state: "failed", reason: messageOf(error) });
  }
  await refreshSwarm(context, id);
}

/** Returns how the agent failed, if it did. */
async function runAgent(context: CandidateContext): Promise<string | undefined> {
  const { config, reporter, race, candidate, tree, log } = context;
  const catalog = await loadCatalog(config, reporter);
  const { argv, env, kind, folders } = headlessCommand(catalog, candidate.agent, race.prompt, {
    checkInstalled: false,
  });
  log.note(`${candidate.agent} is working in ${tree.path}`);
  record(context, { state: "working", started_at: new Date().toISOString() });

  let lastOutput = 0;
  const noteCommits = (commits: number) => commits > candidate.commits && record(context, { commits });
  const counter = setInterval(
    () =>
      void countCommits(context)
        .then(noteCommits)
        .catch(() => {}),
    COMMIT_COUNT_MS,
  );
  const { exitCode, timedOut } = await runIn(context, {
    argv,
    env,
    agent: kind && accessOf(kind),
    variables: Object.keys(env),
    files: folders,
    limit: { ms: race.idle_timeout_ms, since: async () => Math.max(await lastChangeIn(tree), lastOutput) },
    onOutput: () => (lastOutput = Date.now()),
  }).finally(() => clearInterval(counter));

  record(context, { ended_at: new Date().toISOString() });
  if (timedOut) return `idle for ${formatDuration(race.idle_timeout_ms)}`;
  return exitCode === 0 ? undefined : `the agent exited with ${exitCode}`;
}
