// A confined program commits to a private repository, which borrows the real one's objects and starts with its refs.
// Git cannot be handed one branch of a shared repository: to move a ref it must write in the folder that holds them all.
import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { ensureText, namesIn, readText } from "../../base/files.ts";
import { expandHome, isInside } from "../../base/paths.ts";
import { formatSettings, type Setting, valueOf } from "../../git/config.ts";
import { privateGitDir, type TreePaths } from "../paths.ts";
import { carriedSettings } from "../secrets/git-settings.ts";
import { indexDigest, realGit, SHARED_REFS, takeSnapshot } from "./repo-access.ts";
import { privateStampOf, realStampOf } from "./stamps.ts";
import type { Survey } from "./survey.ts";
import { syncStateFormat, syncStatePath } from "./sync-state.ts";
import { realBranchState } from "./sync.ts";

/** `objects/info` is read-only inside, and nothing should repack behind the host's back. */
const FIXED: Setting[] = [
  ["core.repositoryformatversion", "1"],
  ["core.bare", "false"],
  ["gc.auto", "0"],
  ["gc.writecommitgraph", "false"],
  ["maintenance.auto", "false"],
  ["repack.updateserverinfo", "false"],
  // Tracking is written to the config, which is read-only too.
  ["branch.autosetupmerge", "false"],
];

export async function createPrivateRepository(tree: TreePaths): Promise<void> {
  // Taken first, so that a change meanwhile is noticed later.
  const stamp = realStampOf(tree);
  const real = await takeSnapshot(realGit(tree), SHARED_REFS);
  const { adminDir, commonDir } = tree;
  const folder = privateGitDir(adminDir);
  const position = realBranchState(real, null);
  if (!position)
    throw new RimzError("ERROR", `${tree.name} has no commit to start from`, "make one, then launch again");
  if (namesIn(join(folder, "objects")).some((name) => name !== "info")) {
    throw new RimzError(
      "ERROR",
      `${syncStatePath(adminDir)} is missing, and ${folder} may hold commits`,
      "move that folder away, then launch again",
    );
  }

  rmSync(folder, { recursive: true, force: true });
  for (const name of ["refs/heads", "hooks", "modules"]) mkdirSync(join(folder, name), { recursive: true });
  ensureText(join(folder, "HEAD"), `${position.detached ?? `ref: ${position.branch}`}\n`);
  ensureText(join(folder, "packed-refs"), [...real.refs].map(([ref, id]) => `${id} ${ref}\n`).join(""));
  ensureText(join(folder, "objects/info/alternates"), `${join(commonDir, "objects")}\n`);
  ensureText(join(folder, "rimz-worktree.json"), "");
  const shallow = readText(join(commonDir, "shallow"));
  if (shallow) ensureText(join(folder, "shallow"), shallow);
  // The index's own time tells git which of its cached file times to distrust.
  for (const name of namesIn(adminDir).filter((name) => /^(index|sharedindex\.\w+)$/.test(name)))
    cpSync(join(adminDir, name), join(folder, name), { preserveTimestamps: true });

  syncStateFormat.write(syncStatePath(adminDir), {
    position,
    index: indexDigest(real.index),
    given: Object.fromEntries(real.refs),
    keptUnder: `refs/rimz/confined/${tree.name.replaceAll("/", "-")}-${randomBytes(3).toString("hex")}`,
    hasKept: false,
    stamp: `${stamp} ${privateStampOf(tree)}`,
  });
}

/** The config is read-only inside, so the host may write it, but only while no git there could be reading it. */
export function writePrivateConfig({ path, adminDir }: TreePaths, { settings, hooks }: Survey): void {
  const folder = privateGitDir(adminDir);
  const hooksPath: Setting[] = isInside(path, hooks) ? [["core.hookspath", hooks]] : [];
  ensureText(join(folder, "config"), formatSettings([...carriedSettings(settings), ...hooksPath, ...FIXED]));
}

/** The user's own ignore and attribute rules are added to the repository's, since their home is not there. */
export function writePrivateRules({ adminDir, commonDir }: TreePaths, { settings }: Survey): void {
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const userFile = (key: string, name: string) =>
    resolve(commonDir, expandHome(valueOf(settings, key) || join(usual, name)));
  const sources = {
    exclude: [userFile("core.excludesfile", "ignore"), join(commonDir, "info/exclude")],
    attributes: [userFile("core.attributesfile", "attributes"), join(commonDir, "info/attributes")],
    "sparse-checkout": [join(adminDir, "info/sparse-checkout")],
  };
  for (const [name, files] of Object.entries(sources))
    ensureText(join(privateGitDir(adminDir), `info/${name}`), files.map((file) => readText(file) ?? "").join("\n"));
}
