// The one way to run an agent with nobody there: a headless launch whose output goes to a log.
import type { Catalog } from "../agents/catalog.ts";
import type { Agent } from "../agents/profiles.ts";
import { resolveProgram, unknownName } from "../agents/programs.ts";
import type { Member } from "../agents/resolved-layout.ts";
import { StreamJsonReader } from "../agents/stream-json.ts";
import type { Capture, Ending } from "../base/child/captured.ts";
import type { Log } from "../base/child/log.ts";
import { RimzError } from "../base/errors.ts";
import { launch } from "../launch/launch.ts";
import type { Headless, LaunchRequest } from "../launch/request.ts";
import { captureInTree } from "../worktree/run-command.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";

/** Where a task or a candidate runs. */
export interface Pane {
  /** Also gets what is written to the log. */
  echo: (bytes: Buffer) => void;
  /** Whether somebody meant this pane by a signal, rather than the whole room going down. */
  singlesOut: (signal: NodeJS.Signals) => boolean;
}

/** An agent, profile or command as the member of a launch. `args` are those that the launch will add. */
export function unattendedMember(catalog: Catalog, name: string, args: string[] = []): Member {
  const program = resolveProgram(catalog, name);
  const member = { name, role: undefined, team: undefined };
  if (program.type === "command") return { ...member, program };
  if (program.type !== "agent")
    throw new RimzError("NOT_FOUND", `\`${name}\` is no agent, profile or command`, unknownName(catalog, name).hint);
  const { agent } = program;
  const mode = agent.mode ?? narrowestEditingMode(agent, args);
  const ownArgs = [...(agent.kind["stream-json"] ?? []), ...agent.args];
  return { ...member, program: { ...program, agent: { ...agent, mode, args: ownArgs } } };
}

/** None if the user's own arguments choose one, since some CLIs refuse a second. */
function narrowestEditingMode({ kind, command, args }: Agent, added: string[]): Agent["mode"] {
  const flags = Object.values(kind.modes ?? {}).flatMap((words) => words?.filter((word) => word.startsWith("--")));
  if ([...command, ...args, ...added].some((word) => flags.includes(word.replace(/=.*/s, "")))) return undefined;
  return (["edit", "auto"] as const).find((mode) => kind.modes?.[mode]);
}

export interface Turn extends Pick<Capture, "limit" | "tag" | "stop">, Pick<Headless, "hold" | "continues"> {
  log: Log;
  /** The tree is ready, and the agent is about to start. */
  onStart?: (tree: Tree) => void | Promise<void>;
  onOutput?: () => void;
}

/** Returns once the agent and all that it started have ended. The tree stays. */
export async function runTurn(
  context: Context,
  request: Omit<LaunchRequest, "spec" | "headless"> & { member: Member },
  { log, hold, continues, onStart, onOutput, ...capture }: Turn,
) {
  const { name, program } = request.member;
  const isJson = program.type === "agent" && program.agent.kind["stream-json"]?.length;
  const reader = isJson ? new StreamJsonReader((bytes) => log.write(bytes)) : undefined;
  const write = (bytes: Buffer) => {
    (reader ?? log).write(bytes);
    onOutput?.();
  };
  let ending: Ending | undefined;
  const run: Headless["run"] = async (program, tree) => {
    await onStart?.(tree!);
    ending = await captureInTree(context, tree!, program, { ...capture, output: [write], daemons: "end" });
    reader?.end();
    return { exitCode: ending.exitCode, output: "" };
  };
  const headless = { hold, continues, keepsTree: true, run };
  const outcome = await launch({ ...request, spec: name, headless }, context.reporter);
  capture.stop?.throwIfAborted();
  if (outcome.type !== "finished" || !ending) throw new Error("nobody was there to decline this launch");
  return { ...ending, conversation: outcome.record.members[0]!.conversation };
}

/** The prompt, with its first line cut to the length of a subject. */
export function commitMessage(prompt: string): string {
  const text = prompt.trim().replaceAll("\r\n", "\n");
  const subject = Array.from(text.split("\n", 1)[0] ?? "");
  const shortened = subject.length > 72 ? `${subject.slice(0, 71).join("")}…` : subject.join("");
  return shortened === text ? text : `${shortened}\n\n${text.slice(0, 4000)}`;
}
