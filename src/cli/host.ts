// `--host`: the same command on another machine.
import { runInForeground } from "../base/child/foreground.ts";
import { RimzError } from "../base/errors.ts";
import { findProgram } from "../base/files.ts";
import type { Reporter } from "../base/reporter.ts";
import { farLine, SSH_HOST, sshAdvice, sshCommand } from "../base/ssh.ts";
import { HOST_VARIABLE } from "./advice.ts";
import type { CommonFlags } from "./arguments.ts";

/** Returns the command's exit code. */
export async function runOnHost(host: string, common: CommonFlags, reporter: Reporter): Promise<number> {
  const { words, format, help, root } = common;
  if (!SSH_HOST.test(host)) {
    const message = host ? `\`${host}\` is not an ssh destination` : "--host needs a value: --host SSH-HOST";
    throw new RimzError("USAGE", message, "write HOST or USER@HOST, and put ssh's options in ~/.ssh/config");
  }
  if (!findProgram("ssh")) throw new RimzError("MISSING_DEPENDENCY", "--host needs ssh on PATH", "install OpenSSH");
  const flags = [format !== "text" && `--format=${format}`, help && "--help", root && `--root=${root}`];
  const line = farLine([
    "env",
    `${HOST_VARIABLE}=${host}`,
    "rimz",
    ...flags.filter((flag) => typeof flag === "string"),
    ...words,
  ]);
  // A terminal there would mix stderr into the data, and change its line ends.
  const isAttended = format === "text" && process.stdin.isTTY && process.stdout.isTTY;
  const argv = sshCommand(host, line, isAttended ? ["-t", "-o", "LogLevel=ERROR"] : ["-T"]);
  const { exitCode } = await runInForeground(
    { argv, cwd: "/", env: process.env },
    { terminal: true, daemons: "spare" },
  );
  const advice = sshAdvice(host, exitCode);
  if (advice) reporter.warn(`ssh exited with ${exitCode}; ${advice}`);
  return exitCode;
}
