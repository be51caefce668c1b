// A candidate's life, as its pane runs it: the agent, the commit of what it left, then the tests.
import { loadCatalog } from "../../agents/catalog.ts";
import { headlessCommand } from "../../agents/headless.ts";
import { formatDuration } from "../../base/duration.ts";
import { messageOf } from "../../base/errors.ts";
import { accessOf } from "../../launch/start.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { grade } from "../grading/grade.ts";
import { updateCandidate, withSwarmLock } from "../records.ts";
import { SERVER_GONE, settleSwarm } from "../settle.ts";
import { record, runIn, type Site, type SiteOptions, withSite } from "./site.ts";
import { countCommits, lastChangeIn, saveWork } from "./work.ts";

const COMMIT_COUNT_MS = 2000;

export interface RunOptions extends SiteOptions {
  /** Asked after `stop`: whether somebody meant this candidate, rather than the whole room going down. */
  wasSingledOut: () => boolean;
}

export async function runCandidate(context: Context, id: string, name: string, options: RunOptions): Promise<void> {
  const { repo } = context;
  const { task, candidates } = await withSwarmLock(repo, id, (swarm) => swarm);
  const candidate = candidates.find((candidate) => candidate.name === name);
  if (candidate?.state !== "starting") return;
  try {
    await withSite(context, task, candidate, options, async (site) => {
      const fault = await runAgent(context, site);
      await saveWork(site);
      const reason = fault ?? (await grade(site));
      site.log.note(reason ? `${name} failed: ${reason}` : `${name} is green`);
      record(site, { state: reason ? "failed" : "ready", reason: reason ?? null });
    });
  } catch (error) {
    candidate.ended_at ??= new Date().toISOString();
    // After a stop the room is about to kill whatever is left here, so a later command commits the work.
    if (options.stop?.aborted)
      return updateCandidate(repo, task, candidate, { reason: options.wasSingledOut() ? "stopped" : SERVER_GONE });
    updateCandidate(repo, task, candidate, { state: "failed", reason: messageOf(error) });
  }
  await settleSwarm(context, id);
}

/** Returns how the agent failed, if it did. */
async function runAgent({ config, reporter }: Context, site: Site): Promise<string | undefined> {
  const { task, candidate, tree, log } = site;
  const catalog = await loadCatalog(config, reporter);
  const { argv, env, kind, folders } = headlessCommand(catalog, candidate.agent, task.prompt, {
    checkInstalled: false,
  });
  log.note(`${candidate.agent} is working in ${tree.path}`);
  record(site, { state: "working", started_at: new Date().toISOString() });

  let lastOutput = 0;
  const noteCommits = (commits: number) => commits > candidate.commits && record(site, { commits });
  const counter = setInterval(
    () =>
      void countCommits(site)
        .then(noteCommits)
        .catch(() => {}),
    COMMIT_COUNT_MS,
  );
  const { exitCode, timedOut } = await runIn(site, {
    argv,
    env,
    agent: kind && accessOf(kind),
    variables: Object.keys(env),
    files: folders,
    limit: { ms: task.idle_timeout_ms, since: async () => Math.max(await lastChangeIn(tree), lastOutput) },
    onOutput: () => (lastOutput = Date.now()),
  }).finally(() => clearInterval(counter));

  record(site, { ended_at: new Date().toISOString() });
  if (timedOut) return `idle for ${formatDuration(task.idle_timeout_ms)}`;
  return exitCode === 0 ? undefined : `the agent exited with ${exitCode}`;
}
