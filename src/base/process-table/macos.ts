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
  parsePs(output("/bin/ps", [...selection, "-o", "pid=,ppid=,pgid=,stat=,time=,lstart=,ucomm="]));
const lsof = (descriptors: string) =>
  parseLsof(output("/usr/sbin/lsof", ["-w", "-n", "-P", "-d", descriptors, "-F", "pan"]));

export function parsePs(lines: string[]): ProcessInfo[] {
  return lines.flatMap((line) => {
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

export function parseLsof(lines: string[]): { pid: number; access: string; path: string }[] {
  let [pid, access] = [0, ""];
  return lines.flatMap((line) => {
    if (line.startsWith("p")) pid = Number(line.slice(1));
    if (line.startsWith("a")) access = line.slice(1);
    return line.startsWith("n/") ? { pid, access, path: line.slice(1) } : [];
  });
}

export const macOS: ProcessTable = {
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
