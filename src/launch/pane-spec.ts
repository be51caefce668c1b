// The last step before a member's program runs: its files, its environment and its isolation.
import type { Kind } from "../agents/catalog.ts";
import { folderOf, writeFolder } from "../agents/conversation.ts";
import { userShell } from "../agents/programs.ts";
import { findProgram } from "../base/files.ts";
import { pick } from "../base/records.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import type { PaneSpec } from "../room/protocol.ts";
import { ACCESS_KEYS, confine, type ConfinedProgram } from "../sandbox/confine.ts";
import { callerEnvironment } from "../worktree/caller-environment.ts";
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
    remains: member.program.type === "command" || member.program.type === "other",
    confined: launch.isolation.mode !== "host",
    env,
    agent: kind && {
      kind: kind.name,
      team: member.team?.name,
      role: member.role,
      leads: member.team && member.team.leader === member,
      slowStart: kind["slow-start"] || undefined,
      echoes: kind.echoes,
      statusTitles: kind["status-titles"],
      promptArgs: command.promptArgs,
    },
  };
}

/** Writes the command's files. Returns its environment, and what wraps a command line in the launch's isolation. */
export function prepareCommand({ isolation, context }: CheckedLaunch, workspace: Workspace, command: PaneCommand) {
  const { tree, cwd } = workspace;
  const { kind, conversation, files } = command;
  if (files) writeFolder(conversation, files);
  const granted: Pick<ConfinedProgram, "agent" | "variables" | "files"> = {
    agent: kind && { kind: kind.name, ...pick(kind, ...ACCESS_KEYS) },
    variables: Object.keys(command.env),
    files: files && [folderOf(conversation)],
  };
  const env: Record<string, string> = { ...inheritedBy(kind, cwd), ...command.env, ...workspace.env, PWD: cwd };
  const confined = (words: string[], { terminal = true, access = granted } = {}) => {
    const argv = kind ? locateAgent(words, env.PATH) : words;
    if (isolation.mode === "host") return argv;
    if (!context.repo || !tree) throw new Error("a launch outside a tree cannot be confined");
    return confine(isolation, isolationPaths(context.repo, tree), { argv, terminal, ...access });
  };
  return { env, confined };
}

/** What agents set so that their own commands never wait for a person. */
const UNATTENDED_SETTINGS = {
  CLAUDECODE: ["GIT_EDITOR=true"],
  CODEX_CI: ["NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat"],
};

/** A caller that runs in one tree must not pass that tree's facts on to a launch elsewhere. */
function inheritedBy(kind: Kind | undefined, cwd: string): Record<string, string> {
  const imposed = Object.entries(UNATTENDED_SETTINGS).flatMap(([marker, set]) => (process.env[marker] ? set : []));
  const kept = Object.entries(callerEnvironment(cwd)).filter(
    ([name, value]) =>
      !/^RIMZ_(WORKTREE_.*|PORT|HOOK_EVENT|PROMPT|NOTE|MCP)$/.test(name) && !imposed.includes(`${name}=${value}`),
  );
  // The agent's login and conversations stay where they are, even in the caller's checkout.
  const home = Object.entries(inheritedEnvironment()).filter(([name]) => name === kind?.["home-variable"]);
  return Object.fromEntries([...kept, ...home]);
}

/** An agent that is installed only among the dependencies of the caller's checkout is not on a tree's PATH. */
function locateAgent([name = "", ...args]: string[], searchPath = ""): string[] {
  const isFound = name.includes("/") || findProgram(name, searchPath);
  return [isFound ? name : (findProgram(name) ?? name), ...args];
}
