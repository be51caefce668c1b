// An agent runs the hooks, plugins and servers that a tree's own settings name. Some never ask, none asks when it is
// headless, and the user's trust in the main checkout may cover its trees.
import { join, relative } from "node:path";
import { RimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { isStrangers } from "../worktree/tree/marker.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import type { CheckedLaunch } from "./launch-context.ts";
import type { Workspace } from "./workspace.ts";

/** Throws unless the user agrees. A resumed launch asks again, since the tree may have moved to a new head. */
export async function confirmStrangersSettings(
  { resolved, isolation, reporter }: CheckedLaunch,
  { tree, cwd }: Workspace,
): Promise<void> {
  if (!tree || !isStrangers(tree.marker) || isolation.mode !== "host") return;
  const names = resolved.members.flatMap(
    ({ program }) => (program.type === "agent" && program.agent.kind["project-settings"]) || [],
  );
  const paths = new Set(names.flatMap((name) => [name, relative(tree.path, join(cwd, name))]));
  for (const path of paths) {
    if (!entryAt(join(tree.path, path)) || (await isUsersOwn(tree, path))) continue;
    const risk = `${tree.name} is a stranger's pull request, and its ${path} could make the agent run anything`;
    if (await reporter.confirm?.(`${risk}.\nStart it unconfined?`)) return;
    throw new RimzError(
      "NEEDS_CONFIRMATION",
      risk,
      `confine the agent with --isolation, or read the change, then run \`rimz agents LAYOUT -w ${tree.name} --trust-pr\``,
    );
  }
}

/** Such as the permissions that an agent has saved. What lies behind a committed link is in neither list. */
async function isUsersOwn({ git }: Tree, path: string): Promise<boolean> {
  const list = (which: string) => git.text(["ls-files", which, "--", `:(literal,icase)${path}`]);
  return (await list("--cached")) === "" && (await list("--others")) !== "";
}
