// What the real repository says about a tree, read before every run.
import { join, resolve } from "node:path";
import { entryAt } from "../../base/files.ts";
import { expandHome, isInside } from "../../base/paths.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { type Setting, valueOf } from "../../git/config.ts";
import type { TreePaths } from "../paths.ts";
import { isSubmodule, pathOf, readIndex } from "./repo-access.ts";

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

export async function surveyTree(tree: TreePaths): Promise<Survey> {
  const git = CheckoutGit.of(tree);
  const [index, settings] = await Promise.all([readIndex((args) => git.bytes(args)), git.userSettings()]);
  const hooksPath = valueOf(settings, "core.hookspath");
  return {
    settings,
    hooks: hooksPath ? resolve(tree.path, expandHome(hooksPath)) : join(tree.commonDir, "hooks"),
    submodules: index.filter(isSubmodule).map((entry) => Buffer.from(pathOf(entry), "latin1").toString()),
    programs: settings
      .filter(([key]) => COMMAND_KEYS.test(key))
      .flatMap(([, command]) => command.split(/[\s"';|&()]+/))
      .map((word) => resolve(tree.path, word))
      .filter((path) => isInside(tree.path, path) && entryAt(path)?.isDirectory() === false),
  };
}
