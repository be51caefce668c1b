import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import type { Repository } from "../../git/repository.ts";
import { type Manager, MANAGERS } from "./managers.ts";

export interface Lock {
  manager: Manager;
  file: string;
  /** Of all the manager's lockfiles, since its version decides which one it reads. */
  content: Buffer;
  /** Volta starts the programs that package.json names, and nothing turns that off. */
  usesVolta: boolean;
}

const TELLING_FILES = ["package.json", ...MANAGERS.flatMap(({ lockfiles }) => lockfiles)];

/** The lockfiles at the root of a checkout. A link is not followed, since it may lead anywhere. */
export function locksIn(folder: string): Lock[] {
  const present = TELLING_FILES.filter((file) => entryAt(join(folder, file))?.isFile());
  return chooseLocks(new Map(present.map((file) => [file, readFileSync(join(folder, file))])));
}

/** The same for a commit. None if it has not been fetched. */
export async function locksAt({ git }: Repository, commit: string): Promise<Lock[]> {
  const { stdout } = await git.run(["ls-tree", "--full-tree", commit, "--", ...TELLING_FILES]);
  const files = [...stdout.toString().matchAll(/^100\d+ blob (\w+)\t(.+)$/gm)].map(
    async ([, id = "", file = ""]) => [file, await git.bytes(["cat-file", "blob", id])] as const,
  );
  return chooseLocks(new Map(await Promise.all(files)));
}

export function hashOf({ content }: Lock): string {
  return createHash("sha256").update(content).digest("hex");
}

function chooseLocks(files: Map<string, Buffer>): Lock[] {
  const manifest = files.get("package.json")?.toString() ?? "";
  // A key can be spelt with escapes.
  const usesVolta = /"volta"|\\u00[67]/i.test(manifest);
  const locks = MANAGERS.flatMap((manager) => {
    const file = manager.lockfiles.find((name) => files.has(name));
    const content = Buffer.concat(manager.lockfiles.flatMap((name) => files.get(name) ?? []));
    return file ? { manager, file, content, usesVolta: usesVolta && manager.ecosystem === "node" } : [];
  });
  const [, declared] = /"packageManager"\s*:\s*"(\w+)@/.exec(manifest) ?? [];
  const preferred = [...locks.filter(({ manager }) => manager.program === declared), ...locks];
  return locks.filter((lock) => lock === preferred.find(({ manager }) => manager.ecosystem === lock.manager.ecosystem));
}
