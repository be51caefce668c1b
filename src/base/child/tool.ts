// Not execa, since loading it would slow every removal and the start of every confined program.
import { execFile } from "node:child_process";

export interface ToolOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** An exit code besides 0 that is no failure. */
  tolerated?: number;
}

/** Runs a helper program for its output. It fails with the last of what the program said, and its `exitCode`. */
export function runTool(
  [program = "", ...args]: readonly string[],
  { cwd = "/", env, input, timeoutMs = 60_000, signal, tolerated = 0 }: ToolOptions = {},
): Promise<Buffer> {
  const options = { cwd, env, signal, encoding: "buffer", timeout: timeoutMs, maxBuffer: 1 << 28 } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { ...options, killSignal: "SIGKILL" }, (error, stdout, stderr) => {
      if (!error || error.code === tolerated) return resolve(stdout);
      const said = stderr.toString().trim().split("\n").slice(-12).join("\n");
      const message = error.killed
        ? `${program} did not answer in time`
        : said || `${program} failed (${error.signal ?? error.code})`;
      reject(Object.assign(new Error(message), { exitCode: error.code }));
    });
    // A program may exit without reading; its status tells why.
    child.stdin?.on("error", () => {}).end(input);
  });
}
