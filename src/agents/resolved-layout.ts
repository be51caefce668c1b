// Resolves a layout as written: teams and saved layouts are unfolded, and every cell becomes a program.
import { dirname } from "node:path";
import { RimzError, suggest, toRimzError } from "../base/errors.ts";
import { cellsOf, expandCells, type Layout } from "../layout/layout.ts";
import { type Cell, MAX_CELLS, parseLayout } from "../layout/parse.ts";
import type { Catalog, Saved } from "./catalog.ts";
import { applyProfile, requireAgent } from "./profiles.ts";
import { type Program, requireInstalled, resolveProgram } from "./programs.ts";

export interface Member {
  /** The name that was resolved. */
  name: string;
  role: string | undefined;
  program: Program;
  team: Team | undefined;
}

/** One appearance of a team in a layout. */
export interface Team {
  name: string;
  scratchFiles: string[];
  members: Member[];
  leader: Member | undefined;
}

export interface ResolvedLayout {
  layout: Layout<Member>;
  /** In reading order. */
  members: Member[];
  teams: Team[];
  /** Who gets the prompt: a team's leader, else the first agent. */
  lead: Member | undefined;
}

export function resolveLayout(catalog: Catalog, spec: string): ResolvedLayout {
  const teams: Team[] = [];
  let count = 0;

  const layout = expandCells(parseLayout(spec), (cell) => unfold(cell, [], undefined));
  const members = cellsOf(layout);
  return { layout, members, teams, lead: teams.find(({ leader }) => leader)?.leader ?? members.find(isAgent) };

  function unfold({ name, role }: Cell, within: Saved[], team: Team | undefined): Layout<Member> {
    const parent = within.at(-1);
    const part = parent?.roles.find((part) => part.role === name);
    if (parent && part) {
      const base = requireAgent(catalog, part.profile ?? part.agent ?? name, `role \`${name}\` of \`${parent.name}\``);
      const agent = applyProfile(base, part, dirname(parent.source));
      return cellOf({ name, role: role ?? name, program: { type: "agent", agent }, team });
    }

    const saved = catalog.saved.get(name);
    if (saved instanceof RimzError) throw saved;
    if (saved && !within.includes(saved)) return giveRole(unfoldSaved(saved, within, team), { name, role });

    // Inside itself a layout's name has its next meaning, so a layout `claude` can hold the agent `claude`.
    const program = resolveProgram(catalog, name);
    if (parent && program.type === "other") requireKnownInside(catalog, name, parent, within);
    return cellOf({ name, role, program, team });
  }

  function unfoldSaved(saved: Saved, within: Saved[], outer: Team | undefined): Layout<Member> {
    const team: Team = { name: saved.name, scratchFiles: saved["scratch-files"], members: [], leader: undefined };
    const isTeam = saved.type === "team";
    const unfolded = expandCells(parseSaved(saved), (cell) => unfold(cell, [...within, saved], isTeam ? team : outer));
    if (isTeam) {
      team.members = cellsOf(unfolded).filter(isAgent);
      team.leader = findLeader(saved, team.members);
      teams.push(team);
    }
    return unfolded;
  }

  function cellOf(member: Member): Layout<Member> {
    if (++count > MAX_CELLS)
      throw new RimzError(
        "INVALID_LAYOUT",
        `this layout unfolds into more than ${MAX_CELLS} panes`,
        "launch it in parts",
      );
    return { type: "cell", cell: member };
  }
}

export function layoutOfOne(member: Member): ResolvedLayout {
  return { layout: { type: "cell", cell: member }, members: [member], teams: [], lead: member };
}

export function isAgent({ program }: Member): boolean {
  return program.type === "agent";
}

/** The handle that a member gets unless it is taken. */
export function wishedHandle({ role, name }: Member): string {
  return role ?? name;
}

function parseSaved({ name, source, layout, roles }: Saved): Layout<Cell> {
  const names = roles.map(({ role }) => role);
  const twice = names.find((role, index) => names.indexOf(role) < index);
  if (twice)
    throw new RimzError("INVALID_CONFIG", `${source}: \`${name}\` has two roles named \`${twice}\``, "rename one");
  if (!layout && names.length === 0)
    throw new RimzError(
      "INVALID_CONFIG",
      `${source}: \`${name}\` is empty`,
      'give it a layout = "claude,term", or roles',
    );
  try {
    return parseLayout(layout ?? names.join(","));
  } catch (cause) {
    const { code, message, hint } = toRimzError(cause);
    throw new RimzError(code, `${source}: in \`${name}\`, ${message}`, hint);
  }
}

function giveRole(unfolded: Layout<Member>, { name, role }: Cell): Layout<Member> {
  if (role === undefined) return unfolded;
  if (unfolded.type !== "cell")
    throw new RimzError(
      "INVALID_LAYOUT",
      `\`${name}\` is several panes, so it cannot take the role \`${role}\``,
      `leave out \`:${role}\``,
    );
  unfolded.cell.role = role;
  return unfolded;
}

function findLeader({ name, source, leader }: Saved, agents: Member[]): Member | undefined {
  const found = leader === undefined ? agents[0] : agents.find((member) => wishedHandle(member) === leader);
  if (found || leader === undefined) return found;
  const roles = agents.map(wishedHandle);
  throw new RimzError(
    "INVALID_CONFIG",
    `${source}: the leader of \`${name}\`, \`${leader}\`, is none of its agents`,
    suggest(leader, roles, `its agents are: ${roles.join(", ")}`),
  );
}

/** A name in a saved layout that is not even a program is a circle, or a slip for which the roles are the likely fix. */
function requireKnownInside(catalog: Catalog, name: string, parent: Saved, within: Saved[]): void {
  try {
    requireInstalled(catalog, name, { type: "other", name });
  } catch (cause) {
    const trail = within.map((saved) => saved.name);
    if (trail.includes(name)) {
      const circle = [...trail.slice(trail.indexOf(name)), name].join(" -> ");
      throw new RimzError("INVALID_LAYOUT", `\`${name}\` contains itself: ${circle}`, `correct it in ${parent.source}`);
    }
    const { code, message, hint } = toRimzError(cause);
    const roles = parent.roles.map(({ role }) => role);
    throw new RimzError(code, `${parent.source}: in \`${parent.name}\`, ${message}`, suggest(name, roles, hint));
  }
}
