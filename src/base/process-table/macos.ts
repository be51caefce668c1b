// The process table from ps and lsof.
import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import type { ProcessInfo, ProcessTable } from "./table.ts";

/** Not execa, which every command would have to load. */
function output(program: string, args: string[]): string[] {
  const { stdout, error } = spawnSync(program, args, {
    encoding: "utf8",
    env: { LC_ALL: "en_US.UTF-8", TZ: "UTC" },
    maxBuffer: 1 << 28,
  });
  if (error) throw error;
  return stdout.split("\n");
}

const ps = (...selection: string[]) =>
  parsePs(output("/bin/ps", [...selection, "-o", "pid=,ppid=,pgid=,tty=,stat=,time=,lstart=,ucomm="]));
const lsof = (descriptors: string) =>
  parseLsof(output("/usr/sbin/lsof", ["-w", "-n", "-P", "-d", descriptors, "-F", "pfadn"]));

/** Ps shows no session, but the processes on a terminal are all in that of its leader, whose state has an `s`. */
export function parsePs(lines: string[]): ProcessInfo[] {
  const leaders = new Map<string, number>();
  const rows = lines.flatMap((line) => {
    const [, pid, parent, group, terminal = "", state = "", time = "", started = "", name = ""] =
      /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\S+) +(\S+) +(.+? \d{4}) +(.*)$/.exec(line) ?? [];
    if (!pid || state.startsWith("Z")) return [];
    if (state.includes("s") && !terminal.startsWith("?")) leaders.set(terminal, Number(pid));
    const identity = { pid: Number(pid), parent: Number(parent), group: Number(group), terminal };
    const cpuMs = 1000 * time.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);
    return {
      ...identity,
      cpuMs,
      stopped: state.startsWith("T"),
      started: started.replace(/\W/g, ""),
      name: basename(name.trim()),
    };
  });
  return rows.map(({ terminal, ...row }) => ({ ...row, session: leaders.get(terminal) }));
}

/**
 * Reads `ps -E`. The kernel hides the environment of Apple's own programs, the shells among them, so such a process is
 * taken to have what it passed on to a child. The first process only adopts its children.
 */
export function findVariable(lines: string[], assignment: string): number[] {
  const rows = new Map(
    lines.map((line) => {
      const [pid = 0, parent = 0] = line.trim().split(/ +/, 2).map(Number);
      return [pid, { parent, line: `${line} ` }];
    }),
  );
  const found = new Set([...rows].flatMap(([pid, { line }]) => (pid && line.includes(` ${assignment} `) ? pid : [])));
  for (const pid of found) {
    const parent = rows.get(pid)?.parent ?? 0;
    if (parent > 1 && rows.get(parent)?.line.includes("=") === false) found.add(parent);
  }
  return [...found];
}

interface OpenFile {
  pid: number;
  fd: string;
  access: string;
  device: string;
  path: string;
}

export function parseLsof(lines: string[]): OpenFile[] {
  let file = { pid: 0, fd: "", access: "", device: "" };
  return lines.flatMap((line) => {
    const value = line.slice(1);
    if (line.startsWith("p")) file.pid = Number(value);
    if (line.startsWith("f")) file = { pid: file.pid, fd: value, access: "", device: "" };
    if (line.startsWith("a")) file.access = value;
    if (line.startsWith("d")) file.device = value;
    return line.startsWith("n") ? { ...file, path: value } : [];
  });
}

/** Each end of a pipe has an address as its device, and is named after the other's. */
export function findReaders(files: OpenFile[], writer: number): number[] {
  const outputs = files.filter(({ pid, fd }) => pid === writer && fd !== "0").map(({ path }) => path.split(",")[0]);
  return files.filter(({ fd, device }) => fd === "0" && outputs.includes(`->${device}`)).map(({ pid }) => pid);
}

export const macOS: ProcessTable = {
  scope: () => "0",
  one: (pid) => ps("-p", String(pid))[0],
  all: () => ps("-A"),
  workingDirectories: () =>
    new Map(
      lsof("cwd")
        .filter(isOnDisk)
        .map(({ pid, path }) => [pid, path]),
    ),
  filesBeingWritten: () => lsof("0-65535").filter((file) => isOnDisk(file) && ["w", "u"].includes(file.access)),
  withVariable: (assignment) =>
    findVariable(output("/bin/ps", ["-A", "-E", "-ww", "-o", "pid=,ppid=,command="]), assignment),
  readersOf: (writer) => findReaders(lsof("0-2"), writer),
};

function isOnDisk({ path }: OpenFile): boolean {
  return path.startsWith("/");
}
