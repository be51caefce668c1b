// The last step before a seat's program runs: its files, its environment and its confinement.
import { join } from "node:path";
import type { Kind } from "../agents/catalog.ts";
import { folderOf, writeFolder } from "../agents/conversation.ts";
import { userShell } from "../agents/programs.ts";
import { inheritedEnvironment } from "../git/run.ts";
import type { PaneSpec } from "../room/protocol.ts";
import { type AgentAccess, confine, type Program } from "../sandbox/confine.ts";
import { readSeeds } from "../worktree/seed/apply.ts";
import type { Job } from "./job.ts";
import type { Place } from "./place.ts";
import type { Seat } from "./seats.ts";

export function prepareSeat(
  { isolation, request, site: { repo } }: Job,
  { cwd, tree, env }: Place,
  seat: Seat,
): PaneSpec {
  const { member, handle, kind, conversation, files } = seat;
  if (files) writeFolder(conversation, files);

  const confined = (argv: string[], access: Partial<Program> = {}) => {
    if (isolation.mode === "host") return argv;
    if (!repo || !tree) throw new Error("a launch outside a tree cannot be confined");
    const { source, links } = readSeeds(tree);
    const where = {
      ...tree,
      root: repo.root,
      commonDir: repo.commonDir,
      links: links.map((link) => join(source, link)),
    };
    return confine(isolation, where, { argv, terminal: !request.headless, ...access });
  };
  const access = {
    agent: kind && accessOf(kind),
    variables: Object.keys(seat.env),
    files: files && [folderOf(conversation)],
  };

  return {
    handle,
    cwd,
    argv: confined(seat.argv, access),
    restartArgv: confined(seat.restartArgv, access),
    shell: confined([userShell()]),
    env: { ...callerEnvironment(), ...seat.env, ...env, PWD: cwd },
    agent: kind && {
      kind: kind.name,
      team: member.team?.name,
      role: member.role,
      slowStart: kind["slow-start"] || undefined,
    },
  };
}

export function accessOf(kind: Kind): AgentAccess {
  return {
    kind: kind.name,
    home: kind.home,
    homeVariable: kind["home-variable"],
    credentialFiles: kind["credential-files"] ?? [],
    variables: kind["credential-variables"] ?? [],
    apiHosts: kind["api-hosts"] ?? [],
  };
}

/** A caller that runs in one tree must not pass that tree's facts on to a launch elsewhere. */
function callerEnvironment(): Record<string, string> {
  const entries = Object.entries(inheritedEnvironment());
  return Object.fromEntries(entries.filter(([name]) => !/^RIMZ_(WORKTREE_.*|PORT|HOOK_EVENT|PROMPT)$/.test(name)));
}
