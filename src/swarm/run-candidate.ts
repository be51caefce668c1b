// A candidate's life, as its pane runs it: the agent, the commit of what it left, then the tests.
import { loadCatalog } from "../agents/catalog.ts";
import type { Finished } from "../base/child/foreground.ts";
import { formatDuration } from "../base/duration.ts";
import { messageOf } from "../base/errors.ts";
import { launch } from "../launch/launch.ts";
import type { TreeProgram } from "../worktree/run-command.ts";
import type { Context } from "../worktree/tree/context.ts";
import {
  type CandidateContext,
  type CandidateOptions,
  memberFor,
  record,
  runIn,
  withCandidate,
} from "./candidate/context.ts";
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
  const member = memberFor(await loadCatalog(config, reporter), candidate.agent, candidate.name);
  log.note(`${candidate.agent} is working in ${tree.path}`);
  record(context, { state: "working", started_at: new Date().toISOString() });

  let lastOutput = 0;
  let fault: string | undefined;
  const noteCommits = (commits: number) => commits > candidate.commits && record(context, { commits });
  const count = () => countCommits(context).then(noteCommits);
  const counter = setInterval(() => void count().catch(() => {}), COMMIT_COUNT_MS);
  async function run(program: TreeProgram): Promise<Finished> {
    const { exitCode, timedOut } = await runIn(context, program, {
      limit: { ms: race.idle_timeout_ms, since: async () => Math.max(await lastChangeIn(tree), lastOutput) },
      onOutput: () => (lastOutput = Date.now()),
    });
    if (timedOut) fault = `idle for ${formatDuration(race.idle_timeout_ms)}`;
    else if (exitCode !== 0) fault = `the agent exited with ${exitCode}`;
    return { exitCode, output: "" };
  }
  // A launch from within the tree follows its isolation, and leaves it standing.
  const request = { spec: member.name, member, prompt: race.prompt, args: [], root: tree.path, isolation: {} };
  const headless = { hold: { holder: "swarm", holderKind: undefined }, run };
  await launch({ ...request, channel: tree.name, headless }, reporter).finally(() => clearInterval(counter));
  record(context, { ended_at: new Date().toISOString() });
  return fault;
}
