// Saved files are tar archives: one owner-only file that keeps modes, links, times and names of any bytes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fsyncSync } from "node:fs";
import { text } from "node:stream/consumers";
import { FREE_SOME_SPACE, hasCode, isOutOfSpace, RimzError } from "../../base/errors.ts";
import { entryAt, openFile } from "../../base/files.ts";
import { type RawPath, toBytes } from "../../git/raw-paths.ts";

/** Archives these paths below `root` and flushes the result to disk. A folder takes all that it holds, unless `shallow`. */
export async function pack(archive: string, root: string, paths: RawPath[], { shallow = false } = {}): Promise<void> {
  if (paths.length === 0) return;
  using file = openFile(archive, "wx");
  // The ./ keeps a name that starts with - or @ from being read as an instruction.
  await tar(
    ["-c", "-f", archive, "-C", root, ...(shallow ? ["--no-recursion"] : []), "--null", "-T", "-"],
    toBytes(paths.map((path) => `./${path}`)),
  );
  fsyncSync(file.fd);
}

/** There is no archive where there was nothing to save. */
export async function unpack(archive: string, root: string): Promise<void> {
  if (entryAt(archive)) await tar(["-x", "-p", "-f", archive, "-C", root]);
}

/** Not execa, whose loading would add to every removal. */
async function tar(args: string[], input?: Buffer): Promise<void> {
  const child = spawn("tar", args, { env: { PATH: process.env.PATH, LC_ALL: "C" }, stdio: ["pipe", "ignore", "pipe"] });
  child.stdin.on("error", () => {}).end(input);
  const [[status, signal], complaint] = await Promise.all([once(child, "close"), text(child.stderr)]).catch(
    (error: unknown) => {
      throw hasCode(error, "ENOENT") ? new RimzError("MISSING_DEPENDENCY", "tar is not on PATH", "install tar") : error;
    },
  );
  if (status !== 0)
    throw new RimzError(
      "ERROR",
      complaint.replace(/^tar: (Error is not recoverable|Exiting with failure).*/m, "").trim() ||
        `tar ended with ${signal ?? status}`,
      isOutOfSpace(complaint) ? FREE_SOME_SPACE : "check the files' permissions",
    );
}
