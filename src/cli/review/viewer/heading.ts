// The lines above the diff: which work it is, and what stands between it and landing.

import { ageOf } from "../../../base/duration.ts";
import { shortPath } from "../../../base/paths.ts";
import { excerpt, plural, someOf } from "../../../base/text.ts";
import { shortRef } from "../../../git/queries.ts";
import { toText } from "../../../git/raw-paths.ts";
import type { Span } from "../../../room/view/widgets/spans.ts";
import { THEME } from "../../../room/view/widgets/theme.ts";
import { isBusy } from "../../../status/agents.ts";
import { ADDED, DELETED, sizeOf } from "./draw-rows.ts";
import type { Shown } from "./shown.ts";

export interface Heading {
  title: Span[];
  size: Span[];
  lines: Span[][];
}

export function headingOf(shown: Shown, comments: number, place: string): Heading {
  const { files, staged, look, scope } = shown;
  const total = (count: "added" | "deleted") => files.reduce((sum, file) => sum + file[count], 0);
  const prompt = typeof scope === "object" ? scope.prompt : staged.prompt;
  const warnings = [
    ...staged.conflicts.map(({ with: other, paths }) => `conflicts with ${other} in ${someOf(paths)}`),
    ...(look.unmerged.length > 0 ? ["a merge or a rebase has stopped at a conflict"] : []),
    ...(look.left_out.length > 0 ? [`not shown: ${someOf(look.left_out.map(toText))}`] : []),
  ];
  return {
    title: [
      [` ${staged.tree.name} `, THEME.chosen],
      [place && ` ${place} `, THEME.faint],
      [` ${scopeText(shown)}`, THEME.strong],
      [prompt ? `  ${excerpt(prompt, 200)}` : "", THEME.faint],
    ],
    size: [
      [`${plural(files.length, "file")} `],
      ...sizeOf({ added: total("added"), deleted: total("deleted") }),
      [" "],
    ],
    lines: [
      factsOf(shown, comments).flatMap((fact, index): Span[] => [[index > 0 ? " · " : "", THEME.faint], fact]),
      ...warnings.map((warning): Span[] => [[warning, DELETED]]),
    ],
  };
}

function scopeText({ scope, seen, base }: Shown): string {
  if (typeof scope === "object") return `the turn of @${scope.agent} that ended ${ageOf(scope.at)} ago`;
  if (scope === "new" && seen) return "new since your last look";
  return base ? `all the work, against ${shortRef(base)}` : "all the work";
}

function factsOf({ staged, isApproved, look, seen, scope }: Shown, comments: number): Span[] {
  const { agents, check, dirty } = staged;
  const [agent] = agents;
  const isCurrent = check && !check.stale;
  const state = check ? `check ${check.stale ? "stale" : check.state}` : "not checked";
  const style = isCurrent
    ? { passed: ADDED, failed: DELETED, conflict: DELETED, running: {} }[check.state]
    : THEME.faint;
  const facts: (Span | false | null | undefined)[] = [
    [state + (isCurrent && dirty ? " without the uncommitted work" : ""), style],
    isApproved && ["approved", ADDED],
    comments > 0 && [`${plural(comments, "comment")} to send`, THEME.notice],
    agent && isBusy(agent.status) && [`@${agent.handle} is ${agent.status}`, THEME.notice],
    scope === "all" && seen && seen.files !== look.files && ["v shows what is new since your last look", THEME.accent],
    isCurrent && check.state === "failed" && check.log !== null && [shortPath(check.log), THEME.faint],
  ];
  return facts.filter((fact): fact is Span => Boolean(fact));
}
