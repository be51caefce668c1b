// The git that a checkout hands out. It is pinned: left to search, git would answer for an enclosing checkout once
// `.git` is gone. It runs no hook, and among foreign code no filter either, since git starts both from the top of the
// checkout, where `sh tidy.sh` finds whatever was put there.
import { readFileSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { entryAt } from "../base/files.ts";
import { searchPathOutside } from "../base/paths.ts";
import { readConfig, readConfigByFile, type Setting } from "./config.ts";
import { NO_HOOKS } from "./hooks.ts";
import { Git, type Pin } from "./run.ts";
import { holdsForeignCode } from "./trust.ts";

export interface CheckoutPaths {
  path: string;
  /** The checkout's own git directory. */
  adminDir: string;
}

/** These filters take no code from the checkout, and its files are unusable without them. */
const SELF_CONTAINED_FILTER = /^"?(\/[^\s"]*\/)?git-(lfs|crypt)"?( [\w%=-]+)+$/;

export class CheckoutGit extends Git {
  readonly #paths: CheckoutPaths;
  readonly #isForeign: () => boolean;

  private constructor(paths: CheckoutPaths, isForeign: () => boolean) {
    const { path, adminDir } = paths;
    const pin = { directory: path, env: { GIT_DIR: adminDir, GIT_WORK_TREE: path }, config: NO_HOOKS };
    let disarmed: Promise<Pin> | undefined;
    super(() => (isForeign() ? (disarmed ??= disarm(pin, adminDir)) : pin));
    this.#paths = paths;
    this.#isForeign = isForeign;
  }

  get adminDir(): string {
    return this.#paths.adminDir;
  }

  static of({ path, adminDir }: CheckoutPaths): CheckoutGit {
    return new CheckoutGit({ path, adminDir }, () => holdsForeignCode(adminDir));
  }

  /** The checkout whose top is `path`, be it the main one or a tree. Undefined if there is none. */
  static at(path: string): CheckoutGit | undefined {
    const adminDir = gitDirOf(path);
    return adminDir ? CheckoutGit.of({ path, adminDir }) : undefined;
  }

  /** For a repository that somebody else wrote, whatever its files say. */
  static foreign(paths: CheckoutPaths): CheckoutGit {
    return new CheckoutGit(paths, () => true);
  }

  /** For questions about HEAD, refs and the index, which need no folder. */
  withoutFiles(): CheckoutGit {
    return this.inner({ path: this.adminDir, adminDir: this.adminDir });
  }

  /** A repository inside this checkout, or a scratch copy of it, which is trusted no more than it is. */
  inner(paths: CheckoutPaths): CheckoutGit {
    return new CheckoutGit(paths, this.#isForeign);
  }

  /** The config as the user's own git sees it here, without rimz's switches. */
  userSettings(): Promise<Setting[]> {
    return settingsOf(this.#paths.adminDir);
  }

  /** The same, by the file that holds each setting. */
  userSettingsByFile(): Promise<Map<string, Setting[]>> {
    return readConfigByFile(plainGit(this.#paths.adminDir), this.#paths.adminDir);
  }

  /** For a step in which the user's own git would run their hooks. Among foreign code they stay off. */
  withHooks(): Git {
    const { path, adminDir } = this.#paths;
    // Hooks inherit git's variables, and one that runs git in another folder must not be pinned to this one.
    return this.#isForeign() || gitDirOf(path) !== adminDir ? this : new Git(() => ({ directory: path }));
  }
}

/** The git directory that a folder's `.git` is or points at, if that exists. */
export function gitDirOf(folder: string): string | undefined {
  const dotGit = join(folder, ".git");
  try {
    if (!entryAt(dotGit)?.isFile()) return realpathSync(dotGit);
    const [, target] = /^gitdir: (.+?)\r?\n?$/s.exec(readFileSync(dotGit, "utf8")) ?? [];
    return target && realpathSync(resolve(folder, target));
  } catch {
    return undefined;
  }
}

const plainGit = (adminDir: string) => new Git(() => ({ directory: adminDir, env: { GIT_DIR: adminDir } }));

function settingsOf(adminDir: string): Promise<Setting[]> {
  return readConfig(plainGit(adminDir), ".");
}

async function disarm(pin: Pin, adminDir: string): Promise<Pin> {
  const switches = (await settingsOf(adminDir)).flatMap(([key, value]) => {
    const [, filter] = /^(filter\..+)\.(?:clean|smudge|process)$/s.exec(key) ?? [];
    if (filter && !SELF_CONTAINED_FILTER.test(value))
      return ["clean", "smudge", "process", "required"].map((name) => [`${filter}.${name}`, ""]);
    // The first git with hooks in its config could switch them off only by name.
    return key.startsWith("hook.") && key.endsWith(".event") ? [[key.replace(/event$/, "enabled"), "false"]] : [];
  });
  // An entry such as ./node_modules/.bin would let the checkout supply git-lfs.
  const PATH = searchPathOutside(pin.directory);
  return { ...pin, env: { ...pin.env, PATH }, config: { ...pin.config, ...Object.fromEntries(switches) } };
}
