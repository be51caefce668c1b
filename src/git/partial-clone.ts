// Brings a partial clone the objects that it lacks.
import { closeSync, openSync } from "node:fs";
import { RimzError } from "../base/errors.ts";
import { readConfig } from "./config.ts";
import { NETWORK_TIMEOUT_MS } from "./remotes.ts";
import type { Repository } from "./repository.ts";
import type { Git } from "./run.ts";

export async function isPartialClone({ git }: Repository): Promise<boolean> {
  return (await readConfig(git, "^(remote\\..*\\.promisor|extensions\\.partialclone)$")).length > 0;
}

/** Git names the object that it could not read, in words that differ by command and version. */
export function objectsNamedIn(complaint: string): string[] {
  return complaint.match(/\b[0-9a-f]{40}([0-9a-f]{24})?\b/g) ?? [];
}

/** Fetches those of the objects that `offline` cannot find. Once a fetch has failed, each later one fails at once. */
export function objectFetcher(repo: Repository, offline: Git): (ids: string[]) => Promise<void> {
  let last = Promise.resolve();
  return (ids) =>
    (last = last.then(async () => {
      const listing = await offline.text(["cat-file", "--batch-check"], { input: `${[...new Set(ids)].join("\n")}\n` });
      const missing = listing.match(/^[0-9a-f]+(?= missing$)/gm);
      if (missing) await fetchObjects(repo, missing);
    }));
}

/** Asked to pack objects that it lacks, git fetches them all in one request, from whichever remote promised them. */
async function fetchObjects({ git }: Repository, ids: string[]): Promise<void> {
  const output = openSync("/dev/null", "w");
  const { status, stderr } = await git
    .run(["pack-objects", "--quiet", "--window=0", "--stdout"], {
      input: `${ids.join("\n")}\n`,
      output,
      config: { "gc.auto": "0", "maintenance.auto": "false" },
      timeoutMs: NETWORK_TIMEOUT_MS,
    })
    .finally(() => closeSync(output));
  if (status === 0) return;
  const problem = `git could not fetch the files that this partial clone lacks: ${stderr.split("\n")[0]}`;
  throw new RimzError("FETCH_FAILED", problem, "check your connection and credentials");
}
