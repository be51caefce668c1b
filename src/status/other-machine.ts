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

/** With this variable set, the rimz there prints a blank line now and then while it works. */
export const PULSE_VARIABLE = "RIMZ_STATUS_PULSE";
export const PULSE_MS = 100;

const LONGEST_SILENCE_MS = 1500;
/** The rimz there gives up by itself on what does not answer. */
const ANSWER_PATIENCE_MS = 40_000;
const LONGEST_ANSWER = 2 ** 24;

/** Tells the answer from what a login script prints. */
const GREETING = "rimz-status-follows";

const UNATTENDED = ["-T", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes"];

/** Never throws: a host that fails is named in the report. */
export async function statusOn(host: string, { fetch = false, silenceMs = LONGEST_SILENCE_MS } = {}): Promise<Report> {
  try {
    const words = ["env", `${PULSE_VARIABLE}=1`, "rimz", "status", "--json", "--local", ...(fetch ? ["--fetch"] : [])];
    const answer = await ask(host, words, silenceMs);
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Report), answer);
    if (!parsed.success) throw new Error("its answer is not understood; install the same rimz on both machines");
    const { trees, outside, tasks, loops, unreachable } = parsed.output;
    const fromHere = <R extends Pick<Row, "next">>(row: R) => ({
      ...row,
      host,
      next: `${row.next} ${shellLine(["--host", host])}`,
    });
    return {
      trees: trees.map(fromHere),
      outside: outside.map(fromHere),
      tasks: tasks.map(fromHere),
      loops: loops.map(fromHere),
      unreachable: unreachable.map((one) => ({ ...one, host })),
    };
  } catch (error) {
    const reason = hasCode(error, "ENOENT") ? "ssh is not on PATH" : messageOf(error);
    return joinReports([{ unreachable: [{ host, repo: null, reason }] }]);
  }
}

/** Not execa, which takes time from the wait. In a session of its own, no jump host can ask for a password either. */
async function ask(host: string, words: string[], silenceMs: number): Promise<string> {
  const [program, ...args] = sshCommand(host, `echo ${GREETING}; ${farLine(words)}`, UNATTENDED);
  const ssh = spawn(program, args, { cwd: "/", detached: true, stdio: ["ignore", "pipe", "pipe"] });
  await once(ssh, "spawn");
  const end = () => ssh.pid && ssh.exitCode === null && sendSignal(-ssh.pid, "SIGKILL");
  const stopListening = onInterrupt(end);
  process.on("exit", end);
  let [stdout, stderr] = ["", ""];
  ssh.stderr.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-4096)));
  ssh.stdout.setEncoding("utf8").on("data", (text: string) => (stdout += text).length > LONGEST_ANSWER && end());
  // A connection that ssh keeps for later may hold stderr open.
  const ended = Promise.all([once(ssh, "exit"), once(ssh.stdout, "close")]).then(() => "ended");
  const listen = async () => {
    const complaint = () => (stdout.includes(GREETING) ? "rimz does not answer there" : "it does not answer");
    while ((await within(silenceMs, Promise.race([ended, once(ssh.stdout, "data")]), complaint())) !== "ended");
  };
  try {
    await within(ANSWER_PATIENCE_MS, listen(), "rimz takes too long there");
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
