// A candidate's life, as its pane runs it: the agent, the commit of what it left, then the tests.
import { loadCatalog } from "../agents/catalog.ts";
import { formatDuration } from "../base/duration.ts";
import { messageOf } from "../base/errors.ts";
import { catchInterrupts } from "../base/interrupts.ts";
import { type Pane, runTurn, unattendedMember } from "../tasks/unattended.ts";
import type { Context } from "../worktree/tree/context.ts";
import { type CandidateContext, record, tagOf, withCandidate } from "./candidate/context.ts";
import { grade } from "./candidate/grade.ts";
import { countCommits, lastChangeIn, saveWork } from "./candidate/work.ts";
import { updateCandidate, withSwarmLock } from "./records.ts";
import { refreshSwarm, SERVER_GONE } from "./refresh.ts";

const COMMIT_COUNT_MS = 2000;

export async function runCandidate(context: Context, id: string, name: string, pane: Pane): Promise<void> {
  const { repo } = context;
  const stopping = new AbortController();
  let isSingledOut = false;
  catchInterrupts((signal) => {
    isSingledOut ||= pane.singlesOut(signal);
    stopping.abort();
  });
  const { race, candidates } = await withSwarmLock(repo, id, (swarm) => swarm);
  const candidate = candidates.find((candidate) => candidate.name === name);
  if (candidate?.state !== "starting") return;
  try {
    await withCandidate(context, race, candidate, { stop: stopping.signal, echo: pane.echo }, async (context) => {
      const fault = await runAgent(context);
      await saveWork(context);
      const reason = fault ?? (await grade(context));
      context.log.note(reason ? `${name} failed: ${reason}` : `${name} is green`);
      record(context, { state: reason ? "failed" : "ready", reason: reason ?? null });
    });
  } catch (error) {
    candidate.ended_at ??= new Date().toISOString();
    // After a stop the room is about to kill whatever is left here, so a later command commits the work.
    if (stopping.signal.aborted)
      return updateCandidate(repo, race, candidate, { reason: isSingledOut ? "stopped" : SERVER_GONE });
    updateCandidate(repo, race, candidate, { state: "failed", reason: messageOf(error) });
  }
  await refreshSwarm(context, id);
}

/** Returns how the agent failed, if it did. */
async function runAgent(context: CandidateContext): Promise<string | undefined> {
  const { config, reporter, race, candidate, tree, log, stop } = context;
  const member = { ...unattendedMember(await loadCatalog(config, reporter), candidate.agent), role: candidate.name };
  log.note(`${candidate.agent} is working in ${tree.path}`);
  record(context, { state: "working", started_at: new Date().toISOString() });

  let lastOutput = 0;
  const noteCommits = (commits: number) => commits > candidate.commits && record(context, { commits });
  const count = () => countCommits(context).then(noteCommits);
  const counter = setInterval(() => void count().catch(() => {}), COMMIT_COUNT_MS);
  // A launch from within the tree follows its isolation.
  const request = { member, prompt: race.prompt, args: [], root: tree.path, channel: tree.name, isolation: {} };
  const { exitCode, timedOut } = await runTurn(context, request, {
    log,
    stop,
    tag: tagOf(race, candidate),
    hold: { holder: "swarm", holderKind: undefined },
    limit: { ms: race.idle_timeout_ms, since: async () => Math.max(await lastChangeIn(tree), lastOutput) },
    onOutput: () => (lastOutput = Date.now()),
  }).finally(() => clearInterval(counter));
  record(context, { ended_at: new Date().toISOString() });
  if (timedOut) return `idle for ${formatDuration(race.idle_timeout_ms)}`;
  return exitCode === 0 ? undefined : `the agent exited with ${exitCode}`;
}
