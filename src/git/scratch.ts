// A bare repository that borrows the real one's objects and nothing else. No merge driver, attribute, graft or setting
// can sway a proof that runs here, git cannot reach for the network unasked, and trial merges leave no litter.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { readText } from "../base/files.ts";
import { STAND_IN_IDENTITY } from "./environment.ts";
import { gitFailure } from "./failure.ts";
import { isPartialClone, objectFetcher, objectsNamedIn } from "./partial-clone.ts";
import type { Repository } from "./repository.ts";
import { Git, type GitOptions } from "./run.ts";

export type Scratch = Awaited<ReturnType<typeof openScratch>>;

const SEALED = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_CONFIG_PARAMETERS: "",
  GIT_ATTR_NOSYSTEM: "1",
  ...STAND_IN_IDENTITY,
};

const FETCHED_SINGLY = 3;

/** `anyCommit` is an id from the repository: its length tells the hash function. */
export async function openScratch(repo: Repository, anyCommit: string, { mayFetch = false } = {}) {
  const { commonDir } = repo;
  const gitDir = mkdtempSync(join(tmpdir(), "rimz-proof-"));
  const git = new Git(() => ({ directory: gitDir, env: { ...SEALED, GIT_DIR: gitDir } }));
  const remove = () => rmSync(gitDir, { recursive: true, force: true });
  const limit = pLimit(availableParallelism() * 2);
  const obtain = mayFetch && (await isPartialClone(repo)) ? objectFetcher(repo, git) : undefined;
  /** `mayNeed` lists the objects to fetch at once if git keeps stopping for one after another. */
  const run = async (args: string[], options?: GitOptions, mayNeed?: () => Promise<string[]>) => {
    const tried = new Set<string>();
    for (;;) {
      const result = await limit(() => git.run(args, options));
      const lacking = result.status === 0 ? [] : objectsNamedIn(result.stderr).filter((id) => !tried.has(id));
      if (!obtain || lacking.length === 0) return result;
      const likely = mayNeed && tried.size >= FETCHED_SINGLY ? await mayNeed() : [];
      await obtain([...lacking, ...likely]);
      for (const id of lacking) tried.add(id);
    }
  };
  /** The output of a command that must succeed, one character per byte, so that any file name survives. */
  const read = async (args: string[], input?: string) => {
    const result = await run(args, { input });
    if (result.status !== 0) throw gitFailure(args, result);
    return result.stdout.toString("latin1");
  };
  try {
    const hash = anyCommit.length === 64 ? "sha256" : "sha1";
    await git.text(["init", "--quiet", "--bare", "--template=", `--object-format=${hash}`]);
    writeFileSync(join(gitDir, "objects/info/alternates"), `${JSON.stringify(join(commonDir, "objects"))}\n`);
    mkdirSync(join(gitDir, "info"));
    writeFileSync(join(gitDir, "info/attributes"), "* merge\n");
    const shallow = readText(join(commonDir, "shallow"));
    if (shallow) writeFileSync(join(gitDir, "shallow"), shallow);
    return { isShallow: Boolean(shallow), run, read, obtain: async (ids: string[]) => obtain?.(ids), remove };
  } catch (error) {
    remove();
    throw error;
  }
}
