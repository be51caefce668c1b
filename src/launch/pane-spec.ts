// The last step before a member's program runs: its files, its environment and its isolation.
import { folderOf, writeFolder } from "../agents/conversation.ts";
import { userShell } from "../agents/programs.ts";
import { pick } from "../base/records.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import type { PaneSpec } from "../room/protocol.ts";
import { ACCESS_KEYS, confine, type ConfinedProgram } from "../sandbox/confine.ts";
import { isolationPaths } from "../worktree/run-command.ts";
import type { CheckedLaunch } from "./launch-context.ts";
import type { PaneCommand } from "./pane-commands.ts";
import type { Workspace } from "./workspace.ts";

export function paneSpecOf(launch: CheckedLaunch, workspace: Workspace, command: PaneCommand): PaneSpec {
  const { member, handle, kind } = command;
  const { env, confined } = prepareCommand(launch, workspace, command);
  return {
    handle,
    cwd: workspace.cwd,
    argv: confined(command.argv),
    restartArgv: confined(command.restartArgv),
    shell: confined([userShell()], { access: {} }),
    confined: launch.isolation.mode !== "host",
    env,
    agent: kind && {
      kind: kind.name,
      team: member.team?.name,
      role: member.role,
      slowStart: kind["slow-start"] || undefined,
      echoes: kind.echoes,
    },
  };
}

/** Writes the command's files. Returns its environment, and what wraps a command line in the launch's isolation. */
export function prepareCommand({ isolation, context }: CheckedLaunch, workspace: Workspace, command: PaneCommand) {
  const { tree, cwd, env } = workspace;
  const { kind, conversation, files } = command;
  if (files) writeFolder(conversation, files);
  const granted: Pick<ConfinedProgram, "agent" | "variables" | "files"> = {
    agent: kind && { kind: kind.name, ...pick(kind, ...ACCESS_KEYS) },
    variables: Object.keys(command.env),
    files: files && [folderOf(conversation)],
  };
  const confined = (argv: string[], { terminal = true, access = granted } = {}) => {
    if (isolation.mode === "host") return argv;
    if (!context.repo || !tree) throw new Error("a launch outside a tree cannot be confined");
    return confine(isolation, isolationPaths(context.repo, tree), { argv, terminal, ...access });
  };
  return { env: { ...callerEnvironment(), ...command.env, ...env, PWD: cwd }, confined };
}

/** A caller that runs in one tree must not pass that tree's facts on to a launch elsewhere. */
function callerEnvironment(): Record<string, string> {
  const entries = Object.entries(inheritedEnvironment());
  return Object.fromEntries(entries.filter(([name]) => !/^RIMZ_(WORKTREE_.*|PORT|HOOK_EVENT|PROMPT)$/.test(name)));
}
