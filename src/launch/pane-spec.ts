// The last step before a member's program runs: its files, its environment and its isolation.
import type { Kind } from "../agents/catalog.ts";
import { folderOf, writeFolder } from "../agents/conversation.ts";
import { userShell } from "../agents/programs.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import type { PaneSpec } from "../room/protocol.ts";
import { type AgentAccess, confine, type ConfinedProgram } from "../sandbox/confine.ts";
import type { LaunchPaths } from "../sandbox/paths.ts";
import { isolationPaths } from "../worktree/run-command.ts";
import type { CheckedLaunch } from "./launch-context.ts";
import type { PaneCommand } from "./pane-commands.ts";
import type { Workspace } from "./workspace.ts";

export function paneSpecOf(launch: CheckedLaunch, workspace: Workspace, command: PaneCommand): PaneSpec {
  const { isolation } = launch;
  const { member, handle, kind } = command;
  const { env, access } = prepareCommand(workspace, command);
  const confined = (argv: string[], granted = {}) =>
    isolation.mode === "host"
      ? argv
      : confine(isolation, isolationPathsOf(launch, workspace), { argv, terminal: true, ...granted });

  return {
    handle,
    cwd: workspace.cwd,
    argv: confined(command.argv, access),
    restartArgv: confined(command.restartArgv, access),
    shell: confined([userShell()]),
    confined: isolation.mode !== "host",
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

/** Writes the command's files, and returns its environment and what it may take with it into isolation. */
export function prepareCommand({ cwd, env }: Workspace, command: PaneCommand) {
  const { kind, conversation, files } = command;
  if (files) writeFolder(conversation, files);
  const access: Pick<ConfinedProgram, "agent" | "variables" | "files"> = {
    agent: kind && accessOf(kind),
    variables: Object.keys(command.env),
    files: files && [folderOf(conversation)],
  };
  return { env: { ...callerEnvironment(), ...command.env, ...env, PWD: cwd }, access };
}

export function isolationPathsOf({ context: { repo } }: CheckedLaunch, { tree }: Workspace): LaunchPaths {
  if (!repo || !tree) throw new Error("a launch outside a tree cannot be confined");
  return isolationPaths(repo, tree);
}

export function accessOf(kind: Kind): AgentAccess {
  return {
    kind: kind.name,
    home: kind.home,
    homeVariable: kind["home-variable"],
    credentialFiles: kind["credential-files"] ?? [],
    credentialKeys: kind["credential-keys"],
    variables: kind["credential-variables"] ?? [],
    apiHosts: kind["api-hosts"] ?? [],
  };
}

/** A caller that runs in one tree must not pass that tree's facts on to a launch elsewhere. */
function callerEnvironment(): Record<string, string> {
  const entries = Object.entries(inheritedEnvironment());
  return Object.fromEntries(entries.filter(([name]) => !/^RIMZ_(WORKTREE_.*|PORT|HOOK_EVENT|PROMPT)$/.test(name)));
}
