import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { shellLine, someOf } from "../../base/text.ts";
import type { Repository } from "../../git/repository.ts";
import { patternFor } from "../tree/excludes.ts";
import { isEnvFile } from "./env-files.ts";
import { fromRoot, INCLUDE_FILE, linesOf, LINK_FILE } from "./manifest.ts";
import { readManifest, seedSource, untrackedIn } from "./source.ts";

/** Advice for a main checkout that has ignored env files and no manifest. It leaves out what `tree` has got in another way. */
export async function findUnseeded(repo: Repository, tree?: string) {
  const source = await seedSource(repo);
  if ((await readManifest(repo, source, INCLUDE_FILE)) !== undefined) return undefined;
  const ignored = await untrackedIn(source, "--ignored", "--exclude-standard", "--directory");
  const linked = linesOf(await readManifest(repo, source, LINK_FILE)).map(fromRoot);
  const paths = ignored
    .filter((path) => isEnvFile(path) && entryAt(join(source, path))?.isFile())
    .filter((path) => !linked.includes(path) && !(tree && entryAt(join(tree, path))));
  if (paths.length === 0) return undefined;
  const write = paths.length === 1 ? ["echo"] : ["printf", "%s\\n"];
  return {
    detail: `new trees do not get ${someOf(paths)}, since there is no ${INCLUDE_FILE}`,
    fix: `${shellLine([...write, ...paths.map(patternFor)])} >> ${shellLine([join(source, INCLUDE_FILE)])}`,
  };
}
