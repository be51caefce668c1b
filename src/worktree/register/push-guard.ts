// The guard is a hooks folder that git uses only while the generated branch is checked out, so renaming lifts it.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../base/files.ts";
import { shippedPath } from "../../base/paths.ts";
import { HOOK_EVENTS } from "../../git/hooks.ts";
import { type Context, statePath, withRepositoryLock } from "../tree/context.ts";
import type { Marker } from "../tree/marker.ts";

const sectionOf = (marker: Marker) => `includeIf.onbranch:${marker.branch}`;

export function wantsPushGuard({ config }: Context, marker: Marker): boolean {
  return config.agents.worktree["push-guard"] && marker.generated_name && marker.branch === marker.name;
}

export async function installPushGuard(context: Context, marker: Marker): Promise<void> {
  if (!wantsPushGuard(context, marker)) return;
  const { repo } = context;
  const hooks = statePath(repo, "push-guard/hooks");
  const settings = statePath(repo, "push-guard/config");
  await withRepositoryLock(repo, async () => {
    mkdirSync(hooks, { recursive: true });
    const script = readFileSync(shippedPath("config/push-guard/hook.sh"), "utf8");
    // Each of them must still reach the user's own.
    for (const name of HOOK_EVENTS) replaceFile(join(hooks, name), script, { mode: 0o755, flush: false });
    await repo.git.text(["config", "--file", settings, "core.hooksPath", hooks]);
    await repo.git.text(["config", `${sectionOf(marker)}.path`, settings]);
  });
}

export async function removePushGuard({ repo }: Context, marker: Marker): Promise<void> {
  if (marker.generated_name)
    await withRepositoryLock(repo, () => repo.git.run(["config", "--remove-section", sectionOf(marker)]));
}
