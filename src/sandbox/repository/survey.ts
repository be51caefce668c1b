// What the real repository says about a tree, read at every entry.
import { join, resolve } from "node:path";
import { entryAt } from "../../base/files.ts";
import { expandHome, isInside } from "../../base/paths.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { type Setting, valueOf } from "../../git/config.ts";
import type { TreeSite } from "../site.ts";
import { isSubmodule, pathOf, readIndex } from "./sides.ts";

export interface Survey {
  settings: Setting[];
  /** The folder that git takes hooks from. */
  hooks: string;
  submodules: string[];
  /** The files of the tree that the user's git config runs. */
  programs: string[];
}

const COMMAND_KEYS =
  /^(core\.fsmonitor|diff\.external|(filter|diff|merge)\..+\.(clean|smudge|process|textconv|command|driver))$/;

export async function surveyTree(site: TreeSite): Promise<Survey> {
  const git = CheckoutGit.of(site);
  const [index, settings] = await Promise.all([readIndex((args) => git.bytes(args)), git.userSettings()]);
  const hooksPath = valueOf(settings, "core.hookspath");
  return {
    settings,
    hooks: hooksPath ? resolve(site.path, expandHome(hooksPath)) : join(site.commonDir, "hooks"),
    submodules: index.filter(isSubmodule).map((entry) => Buffer.from(pathOf(entry), "latin1").toString()),
    programs: settings
      .filter(([key]) => COMMAND_KEYS.test(key))
      .flatMap(([, command]) => command.split(/[\s"';|&()]+/))
      .map((word) => resolve(site.path, word))
      .filter((path) => isInside(site.path, path) && entryAt(path)?.isDirectory() === false),
  };
}
