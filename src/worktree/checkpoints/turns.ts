// The checkpoints around an agent's turn. Its start and its end are told by different processes, so what joins them is on disk.
import { join } from "node:path";
import * as v from "valibot";
import { recordFormat } from "../../base/records.ts";
import { excerpt } from "../../base/text.ts";
import { withSameTree } from "../remove/tree-lock.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";
import { checkpointsFolder } from "./records.ts";
import { saveAndThin } from "./take.ts";

/** Each agent's latest turn. `since` is the checkpoint that it began at, and null once it has ended. */
const Turn = v.object({ agent: v.string(), prompt: v.nullable(v.string()), since: v.nullable(v.string()) });

export const turnsFormat = recordFormat("turn record", 1, v.object({ turns: v.array(Turn) }));

export interface TurnEdge {
  edge: "start" | "end";
  /** The agent's handle. */
  agent: string;
  /** Null if it is not known. Without it, the agent is still at work on its last one. */
  prompt?: string | null | undefined;
}

const PROMPT_LENGTH = 500;

export function checkpointTurn(context: Context, given: Tree, { edge, agent, prompt }: TurnEdge): Promise<void> {
  return withSameTree(context, given, async (tree) => {
    const path = join(checkpointsFolder(tree), "turns.json");
    const turns = turnsFormat.tryRead(path)?.turns ?? [];
    const last = turns.find((turn) => turn.agent === agent);
    const since = edge === "end" ? (last?.since ?? undefined) : undefined;
    const asked = prompt === undefined ? last?.prompt : prompt && excerpt(prompt, PROMPT_LENGTH);
    // An agent also comes to rest when it has only started up.
    const story = edge === "start" || since ? { prompt: asked || undefined } : {};
    const label = since ? "after a turn" : "before a turn";
    const { checkpoint } = await saveAndThin(context, tree, { label, agent, since, ...story });
    const turn = { agent, prompt: asked || null, since: edge === "start" ? checkpoint.id : null };
    turnsFormat.write(path, { turns: [...turns.filter((other) => other !== last), turn] }, { durable: false });
  });
}
