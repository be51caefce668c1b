// Following a swarm to its end: live on a terminal, a line for each change in a pipe, silently under --json.
import { readSwarm, type Swarm } from "../../swarm/records.ts";
import { followSwarm, saveLeftovers } from "../../swarm/refresh.ts";
import { type SwarmView, viewOf } from "../../swarm/view.ts";
import type { Purpose } from "../../worktree/open.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { withRoot } from "../advice.ts";
import { type Format, type Result } from "../output.ts";
import { terminalSize } from "../room/attach.ts";
import { showDashboard } from "./dashboard.ts";
import { progressLine, swarmResult } from "./results-table.ts";

export async function follow(context: Context, id: string, format: Format, purpose: Purpose): Promise<Result> {
  const isLive = format === "text" && terminalSize() && process.env.TERM !== "dumb";
  const swarm = await (isLive ? showDashboard(context, id) : printChanges(context, id, format));
  const hasLeftovers = swarm.candidates.some(({ unsaved }) => unsaved);
  const view = viewOf(context.repo, purpose === "change" && hasLeftovers ? await saveLeftovers(context, id) : swarm);
  return view.state === "running" ? detached(view) : swarmResult(view);
}

export function detached(view: SwarmView): Result {
  return { data: view, text: withRoot(`swarm ${view.task} runs on; \`rimz swarm watch ${view.task}\` follows it`) };
}

async function printChanges(context: Context, id: string, format: Format): Promise<Swarm> {
  const told = new Map<string, string>();
  let latest = readSwarm(context.repo, id);
  for await (latest of followSwarm(context, id)) {
    if (format !== "text") continue;
    if (told.size === 0) process.stdout.write(`following swarm ${id}\n`);
    for (const candidate of viewOf(context.repo, latest).candidates) {
      const news = `${candidate.state} ${candidate.commits}`;
      if (told.get(candidate.name) !== news) process.stdout.write(`${progressLine(candidate)}\n`);
      told.set(candidate.name, news);
    }
  }
  if (format === "text") process.stdout.write("\n");
  return latest;
}
