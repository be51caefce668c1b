// Command lines for the user's own ssh, which finds the host, logs in and keeps the connection.

/** ssh would take a leading dash for an option, and may put the name into a shell command of its config. */
export const SSH_HOST = /^(?!-)[\p{L}\p{N}_.:@%+/[\]-]+$/u;

/** ssh hands one line to the far user's shell. fish and csh read `\` and `!` even in single quotes, so those stand outside. */
export function farLine(words: string[]): string {
  return words.map((word) => `'${word.replace(/['\\!]/g, "'\\$&'")}'`).join(" ");
}

export function sshCommand(host: string, line: string, options: string[]): [program: string, ...args: string[]] {
  return ["ssh", ...options, "-o", "RemoteCommand=none", "--", host, line];
}

/** What to do about ssh's own exit code, or the far shell's for a program that it cannot find. */
export function sshAdvice(host: string, exitCode: number | null): string | undefined {
  if (exitCode === 255) return `see that \`ssh ${host}\` logs in`;
  if (exitCode === 127) return `see that \`ssh ${host} rimz --version\` finds rimz on the PATH there`;
  return undefined;
}
