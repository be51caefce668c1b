// The platform seam for processes: /proc on Linux, ps and lsof on macOS.
import { spawnSync } from "node:child_process";
import { constants, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename } from "node:path";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The session id, which macOS does not report. */
  session: number | undefined;
  /** Tells this process from a later one with the same pid. Safe in a file name. */
  started: string;
  name: string;
  /** By a signal, until SIGCONT. */
  stopped: boolean;
  /** The processor time that it has used. */
  cpuMs: number;
}

interface ProcessTable {
  /** Names the processes that can be seen from here. In another PID namespace, the same pid is another process. */
  scope(): string;
  /** Undefined once the process has ended, even if its parent has not collected it. */
  one(pid: number): ProcessInfo | undefined;
  all(): ProcessInfo[];
  /** The working directory of every process that this user may inspect. */
  workingDirectories(): Map<number, string>;
  /** The files that those processes have open for writing. */
  filesBeingWritten(): { pid: number; path: string }[];
  /** The processes that were started with this `NAME=value` in their environment. */
  withVariable(assignment: string): number[];
  /** The processes whose input is a pipe from this one. macOS does not tell. */
  readersOf(pid: number): number[];
}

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

const linux: ProcessTable = {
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

function output(program: string, args: string[]): string[] {
  const { stdout, error } = spawnSync(program, args, {
    encoding: "utf8",
    env: { LC_ALL: "en_US.UTF-8", TZ: "UTC" },
    maxBuffer: 1 << 28,
  });
  if (error) throw error;
  return stdout.split("\n");
}

function ps(...selection: string[]): ProcessInfo[] {
  return output("/bin/ps", [...selection, "-o", "pid=,ppid=,pgid=,stat=,time=,lstart=,ucomm="]).flatMap((line) => {
    const [, pid, parent, group, state, time = "", started = "", name = ""] =
      /^ *(\d+) +(\d+) +(\d+) +(\S)\S* +(\S+) +(.+? \d{4}) +(.*)$/.exec(line) ?? [];
    if (!pid || state === "Z") return [];
    const identity = { pid: Number(pid), parent: Number(parent), group: Number(group), session: undefined };
    const cpuMs = 1000 * time.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);
    return {
      ...identity,
      cpuMs,
      stopped: state === "T",
      started: started.replace(/\W/g, ""),
      name: basename(name.trim()),
    };
  });
}

function lsof(descriptors: string): { pid: number; access: string; path: string }[] {
  let [pid, access] = [0, ""];
  return output("/usr/sbin/lsof", ["-w", "-n", "-P", "-d", descriptors, "-F", "pan"]).flatMap((line) => {
    if (line.startsWith("p")) pid = Number(line.slice(1));
    if (line.startsWith("a")) access = line.slice(1);
    return line.startsWith("n/") ? { pid, access, path: line.slice(1) } : [];
  });
}

const macOS: ProcessTable = {
  scope: () => "0",
  one: (pid) => ps("-p", String(pid))[0],
  all: () => ps("-A"),
  workingDirectories: () => new Map(lsof("cwd").map(({ pid, path }) => [pid, path])),
  filesBeingWritten: () => lsof("0-65535").filter(({ access }) => access === "w" || access === "u"),
  withVariable: (assignment) =>
    output("/bin/ps", ["-A", "-E", "-ww", "-o", "pid=,command="])
      .filter((line) => `${line} `.includes(` ${assignment} `))
      .map((line) => Number.parseInt(line)),
  readersOf: () => [],
};

export const processTable = process.platform === "darwin" ? macOS : linux;
