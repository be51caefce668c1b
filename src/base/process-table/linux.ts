// The process table from /proc.
import { constants, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { ProcessTable } from "./table.ts";

/** A process can end, or belong to someone else, between being listed and being read. */
function peek<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const linuxPids = () => readdirSync("/proc").map(Number).filter(Number.isInteger);

const EXEC_PATIENCE_MS = 500;

/** In the middle of `exec` a process seems to have no environment: it has memory, but no end of the variables in it yet. */
function environmentOf(pid: number): string[] {
  const read = () => readFileSync(`/proc/${pid}/environ`, "utf8");
  const isInExec = () => {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
    return fields[20] !== "0" && fields[48] === "0";
  };
  let text = read();
  if (text === "") {
    for (const deadline = Date.now() + EXEC_PATIENCE_MS; isInExec() && Date.now() < deadline;);
    text = read();
  }
  return text.split("\0");
}

export const linux: ProcessTable = {
  scope: () => peek(() => readlinkSync("/proc/self/ns/pid"))?.replace(/\D/g, "") ?? "0",
  one(pid) {
    const stat = peek(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
    if (!stat) return undefined;
    // The name is in parentheses and may itself hold spaces and parentheses.
    const nameEnd = stat.lastIndexOf(")");
    const [state, parent, group, session, ...rest] = stat.slice(nameEnd + 2).split(" ");
    if (state === "Z" || state === "X") return undefined;
    const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
    return {
      pid,
      parent: Number(parent),
      group: Number(group),
      session: Number(session),
      started: rest[15] ?? "",
      name,
      stopped: state === "T",
      // User and system time, in hundredths of a second.
      cpuMs: (Number(rest[7]) + Number(rest[8])) * 10,
    };
  },
  all: () => linuxPids().flatMap((pid) => linux.one(pid) ?? []),
  workingDirectories() {
    const directories = new Map<number, string>();
    for (const pid of linuxPids()) {
      const directory = peek(() => readlinkSync(`/proc/${pid}/cwd`));
      if (directory) directories.set(pid, directory);
    }
    return directories;
  },
  filesBeingWritten: () =>
    linuxPids().flatMap((pid) =>
      (peek(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap((fd) => {
        const link = `/proc/${pid}/fd/${fd}`;
        const path = peek(() => readlinkSync(link));
        if (!path?.startsWith("/") || path.endsWith(" (deleted)")) return [];
        // The link's own mode tells how the file was opened.
        return (peek(() => lstatSync(link).mode) ?? 0) & constants.S_IWUSR ? { pid, path } : [];
      }),
    ),
  withVariable: (assignment) => linuxPids().filter((pid) => peek(() => environmentOf(pid))?.includes(assignment)),
  readersOf(writer) {
    const opened = (pid: number, fd: number) => peek(() => readlinkSync(`/proc/${pid}/fd/${fd}`));
    const pipes = [opened(writer, 1), opened(writer, 2)].filter((target) => target?.startsWith("pipe:"));
    return pipes.length === 0 ? [] : linuxPids().filter((pid) => pipes.includes(opened(pid, 0)));
  },
};
