// A commit that holds several trees' code is trusted as little as the least of them.
import { digest } from "../../base/text.ts";
import { chooseIsolation, type IsolationChoice, labelIsolation } from "../../sandbox/choice.ts";
import type { Trust } from "../../worktree/scratch.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { isStrangers } from "../../worktree/tree/marker.ts";
import type { Tree } from "../../worktree/tree/trees.ts";

export function trustOf({ config }: Context, trees: Tree[]): Trust & { label: string } {
  const choices = trees.map(({ adminDir }) => chooseIsolation({}, config.isolation, adminDir));
  const confined = choices.find(({ mode }) => mode === "docker") ?? choices.find(({ mode }) => mode === "sandbox");
  const firewall = choices.some((choice) => choice.firewall);
  const isolation: IsolationChoice = confined
    ? { mode: confined.mode, template: confined.template, engine: confined.engine, firewall }
    : { mode: "host", template: null, firewall: false };
  const untrusted = trees.some(({ marker }) => marker.untrusted);
  // One stranger must not leave files for the check of another.
  const strangers = trees.flatMap(({ marker }) => (isStrangers(marker) ? marker.id : []));
  const words = [
    confined && `${isolation.mode}-${digest(labelIsolation(isolation), 6)}`,
    untrusted && (strangers.length > 0 ? `pr-${digest(strangers.sort().join(), 12)}` : "pr"),
  ];
  return { isolation, untrusted, vouched: strangers.length === 0, label: words.filter(Boolean).join("-") };
}
