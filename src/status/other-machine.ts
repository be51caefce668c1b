// The status of another machine, from the rimz there.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as v from "valibot";
import { lastLines } from "../base/child/log.ts";
import { hasCode, messageOf } from "../base/errors.ts";
import { onInterrupt } from "../base/interrupts.ts";
import { sendSignal } from "../base/processes.ts";
import { farLine, sshAdvice, sshCommand } from "../base/ssh.ts";
import { shellLine } from "../base/text.ts";
import { joinReports, Report, type Row } from "./report.ts";
import { within } from "./sources.ts";

const LOGIN_PATIENCE_MS = 1500;
/** Once logged in. The rimz there gives up by itself on what does not answer. */
const ANSWER_PATIENCE_MS = 40_000;
const LONGEST_ANSWER = 2 ** 24;

/** Tells a host that is busy from one that is silent, and the answer from what a login script prints. */
const GREETING = "rimz-status-follows";

const UNATTENDED = ["-T", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes"];

/** Never throws: a host that fails is named in the report. */
export async function statusOn(host: string, { fetch = false, loginMs = LOGIN_PATIENCE_MS } = {}): Promise<Report> {
  try {
    const answer = await ask(host, ["rimz", "status", "--json", "--local", ...(fetch ? ["--fetch"] : [])], loginMs);
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Report), answer);
    if (!parsed.success) throw new Error("its answer is not understood; install the same rimz on both machines");
    const { trees, outside, unreachable } = parsed.output;
    const fromHere = (row: Row) => ({ ...row, host, next: `${row.next} ${shellLine(["--host", host])}` });
    return {
      trees: trees.map(fromHere),
      outside: outside.map(fromHere),
      unreachable: unreachable.map((one) => ({ ...one, host })),
    };
  } catch (error) {
    const reason = hasCode(error, "ENOENT") ? "ssh is not on PATH" : messageOf(error);
    return joinReports([{ unreachable: [{ host, repo: null, reason }] }]);
  }
}

/** Not execa, which takes time from the wait. In a session of its own, no jump host can ask for a password either. */
async function ask(host: string, words: string[], loginMs: number): Promise<string> {
  const [program, ...args] = sshCommand(host, `echo ${GREETING}; ${farLine(words)}`, UNATTENDED);
  const ssh = spawn(program, args, { cwd: "/", detached: true, stdio: ["ignore", "pipe", "pipe"] });
  await once(ssh, "spawn");
  const end = () => ssh.pid && ssh.exitCode === null && sendSignal(-ssh.pid, "SIGKILL");
  const stopListening = onInterrupt(end);
  process.on("exit", end);
  let [stdout, stderr] = ["", ""];
  ssh.stderr.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-4096)));
  const greeted = new Promise<void>((resolve) =>
    ssh.stdout.setEncoding("utf8").on("data", (text: string) => {
      if ((stdout += text).includes(GREETING)) resolve();
      if (stdout.length > LONGEST_ANSWER) end();
    }),
  );
  // A connection that ssh keeps for later may hold stderr open.
  const ended = Promise.all([once(ssh, "exit"), once(ssh.stdout, "close")]);
  try {
    await within(loginMs, Promise.race([greeted, ended]), "it does not answer");
    await within(ANSWER_PATIENCE_MS, ended, "rimz does not answer there");
    if (ssh.exitCode === 0) return stdout.split(GREETING).slice(1).join(GREETING);
    const advice = sshAdvice(host, ssh.exitCode) ?? "install the same rimz on both machines";
    throw new Error([...lastLines(stderr, 1), advice].join("; "));
  } finally {
    end();
    stopListening();
    process.off("exit", end);
    for (const pipe of [ssh.stdout, ssh.stderr]) pipe.destroy();
  }
}
