// Saved files are tar archives: one owner-only file that keeps modes, links, times and names of any bytes.
import { fsyncSync } from "node:fs";
import { runTool } from "../../base/child/tool.ts";
import { hintForRefusedWrite, messageOf, RimzError } from "../../base/errors.ts";
import { entryAt, findProgram, openFile } from "../../base/files.ts";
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

async function tar(args: string[], input?: Buffer): Promise<void> {
  if (!findProgram("tar")) throw new RimzError("MISSING_DEPENDENCY", "tar is not on PATH", "install tar");
  const options = { env: { PATH: process.env.PATH, LC_ALL: "C" }, input, timeoutMs: 0 };
  await runTool(["tar", ...args], options).catch((error: unknown) => {
    const complaint = messageOf(error).replace(/\ntar: (Error is not recoverable|Exiting with failure).*/, "");
    throw new RimzError("ERROR", complaint, hintForRefusedWrite(error) ?? "check the files' permissions");
  });
}
