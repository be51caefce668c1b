// The last step before a seat's program runs: its files, its environment and its confinement.
import type { Kind } from "../agents/catalog.ts";
import { folderOf, writeFolder } from "../agents/conversation.ts";
import { userShell } from "../agents/programs.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import type { PaneSpec } from "../room/protocol.ts";
import { type AgentAccess, confine, type ConfinedProgram } from "../sandbox/confine.ts";
import type { LaunchPaths } from "../sandbox/paths.ts";
import { isolationPaths } from "../worktree/run-command.ts";
import type { Job } from "./job.ts";
import type { Place } from "./place.ts";
import type { Seat } from "./seats.ts";

export function prepareSeat(job: Job, place: Place, seat: Seat): PaneSpec {
  const { isolation } = job;
  const { member, handle, kind } = seat;
  const { env, access } = equipSeat(place, seat);
  const confined = (argv: string[], granted = {}) =>
    isolation.mode === "host" ? argv : confine(isolation, launchSite(job, place), { argv, terminal: true, ...granted });

  return {
    handle,
    cwd: place.cwd,
    argv: confined(seat.argv, access),
    restartArgv: confined(seat.restartArgv, access),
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

/** Writes the seat's files, and returns its environment and what it may take with it into confinement. */
export function equipSeat({ cwd, env }: Place, seat: Seat) {
  const { kind, conversation, files } = seat;
  if (files) writeFolder(conversation, files);
  const access: Pick<ConfinedProgram, "agent" | "variables" | "files"> = {
    agent: kind && accessOf(kind),
    variables: Object.keys(seat.env),
    files: files && [folderOf(conversation)],
  };
  return { env: { ...callerEnvironment(), ...seat.env, ...env, PWD: cwd }, access };
}

export function launchSite({ site: { repo } }: Job, { tree }: Place): LaunchPaths {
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
