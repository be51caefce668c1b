// pnpm and uv install by hard-linking files from a store, so a write in the tree would change the host's file too.
import { lstatSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { runTool } from "../../base/child/tool.ts";
import { messageOf, RimzError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import type { Isolator } from "../isolator.ts";
import { INSIDE } from "../paths.ts";

const PATIENCE_MS = 3_600_000;
const SHORTEST_PAUSE_MS = 1000;
/** Looking again takes at most a hundredth of a core, however large the tree. */
const PAUSE_PER_LOOK = 100;

/**
 * Gives the tree a copy of its own of each writable file that has a name elsewhere. The copies are made inside, where
 * a link that an agent lays meanwhile leads nowhere.
 */
export async function separateHardLinks(
  tree: string,
  readOnly: string[],
  isolator: Isolator,
  signal?: AbortSignal,
): Promise<void> {
  try {
    const files = await filesLinkedOutside(tree, readOnly, signal);
    if (files.length === 0) return;
    const inside = ["/bin/sh", "-c", `exec "\${RIMZ_NODE:-node}" ${INSIDE.bin}/separate.cjs`];
    const { argv, env } = isolator.wrap({ argv: inside, env: isolator.env }, { cwd: "/", terminal: false });
    const input = Buffer.from(files.join("\0"), "latin1");
    // Podman exits 0 when a signal cuts it short, so only a word shows that this ran.
    if ((await runTool(argv, { env, input, timeoutMs: PATIENCE_MS, signal })).length === 0)
      throw new Error("it was cut short");
  } catch (error) {
    throw new RimzError(
      "ERROR",
      `files of the tree are hard links to the host's, and could not be replaced by copies: ${messageOf(error)}`,
      "free some disk space, or delete what was installed in the tree and install it again inside",
    );
  }
}

/** For the links that an install on the host makes while a confined program runs. */
export async function keepSeparating(separate: () => Promise<void>, signal: AbortSignal): Promise<void> {
  let pause = SHORTEST_PAUSE_MS;
  while (await delay(pause, true, { signal }).catch(() => false)) {
    const start = performance.now();
    // The screen is the program's. The next start reports whatever lasts.
    await separate().catch(() => {});
    pause = Math.min(Math.max(SHORTEST_PAUSE_MS, (performance.now() - start) * PAUSE_PER_LOOK), 60_000);
  }
}

/** Paths here have a character for each byte. Links that all lie in the tree, as cargo makes them, are left alone. */
async function filesLinkedOutside(tree: string, readOnly: string[], signal?: AbortSignal): Promise<string[]> {
  // It exits 1 after passing over a folder that it may not read, such as a database's.
  const listing = await runTool(["find", tree, "-type", "f", "-links", "+1", "-print0"], {
    timeoutMs: PATIENCE_MS,
    tolerated: 1,
    signal,
  });
  const frozen = readOnly.map((path) => Buffer.from(path).toString("latin1"));
  const files = new Map<string, { paths: string[]; links: bigint }>();
  for (const path of listing.toString("latin1").split("\0").slice(0, -1)) {
    if (frozen.some((folder) => isInside(folder, path))) continue;
    const stats = lstatSync(Buffer.from(path, "latin1"), { bigint: true, throwIfNoEntry: false });
    if (!stats) continue;
    const file = files.get(`${stats.dev} ${stats.ino}`) ?? { paths: [], links: stats.nlink };
    file.paths.push(path);
    files.set(`${stats.dev} ${stats.ino}`, file);
  }
  return [...files.values()].flatMap(({ paths, links }) => (paths.length < links ? paths : []));
}
