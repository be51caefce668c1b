// The sandbox: the host's own programs, in namespaces that hold little else.
import { existsSync, readlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { runTool } from "../../base/child/tool.ts";
import { messageOf, RimzError } from "../../base/errors.ts";
import { entryAt, findProgram } from "../../base/files.ts";
import { expandHome } from "../../base/paths.ts";
import { processTable } from "../../base/process-table/index.ts";
import { sendSignal } from "../../base/processes.ts";
import type { ConfinedCommand } from "../confine.ts";
import type { Isolator } from "../isolator.ts";
import { arrange, type Mount, readable, writable } from "../mounts.ts";
import { networkOf } from "../network/sharing.ts";
import { homeName, INSIDE, stateFolder } from "../paths.ts";
import { hostMounts, type SandboxMount, SYSTEM } from "./host-mounts.ts";

// From a user namespace of its own, a program could unlink the mount points that confine it.
const NAMESPACES = ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent"];
const SCRATCH = ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"];

// A signal would kill bubblewrap and the program with it, so bubblewrap ignores them and the program gets them back.
const DEAF = ["/bin/sh", "-c", 'trap "" HUP INT QUIT TERM; exec "$@"', "sh"];
const HEARING = ["/usr/bin/env", "--default-signal=HUP,INT,QUIT,TERM"];

/** The path of a bubblewrap that has just been seen to work. */
export async function findBubblewrap(): Promise<string> {
  const program = findProgram("bwrap");
  if (!program) {
    const hint =
      process.platform === "linux"
        ? "install it, such as with `apt install bubblewrap`, or use --isolation docker"
        : "bubblewrap runs only on Linux; use --isolation docker";
    throw new RimzError("MISSING_DEPENDENCY", "sandbox isolation needs bubblewrap, and `bwrap` is not on PATH", hint);
  }
  try {
    await runTool([program, ...NAMESPACES, ...SCRATCH, ...systemArguments(), ...HEARING, "/bin/sh", "-c", ":"]);
    return program;
  } catch (error) {
    throw new RimzError(
      "MISSING_DEPENDENCY",
      `bubblewrap cannot make a sandbox here: ${messageOf(error)}`,
      "it needs version 0.8, coreutils 8.31 and unprivileged user namespaces (on Ubuntu, an AppArmor profile for bwrap); or use --isolation docker",
    );
  }
}

export async function openSandbox(
  bubblewrap: string,
  command: ConfinedCommand,
  runId: string,
  treeMounts: Mount[],
): Promise<Isolator> {
  const own = (folder: "entries" | "homes", name: string) =>
    [join(stateFolder(command.tree.adminDir), folder, name), join(INSIDE[folder], name)] as const;
  const ofHost = await hostMounts(command);
  const ofTree = [
    ...treeMounts,
    readable(...own("entries", runId)),
    writable(...own("homes", homeName(command.agent?.kind))),
  ];
  const flags = () => {
    // Sandboxes are made for as long as the program runs, and bubblewrap fails on a file that has gone since.
    const mounts = arrange([...ofHost.filter(({ target }) => entryAt(target)), ...ofTree], command.tree.path);
    const sealed = ["/", ...mounts.filter(({ access }) => access === "blank").map(({ target }) => target)];
    return [
      ...NAMESPACES,
      ...(networkOf(command.isolation) === "host" ? ["--share-net"] : []),
      ...SCRATCH,
      ...systemArguments(),
      ...mounts.flatMap(mountArguments),
      ...sealed.flatMap((folder) => ["--remount-ro", folder]),
    ];
  };
  const rustup = process.env.RUSTUP_HOME ?? expandHome("~/.rustup");

  return {
    env: {
      PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter),
      // The first `node` on PATH may be a version manager's shim, which cannot work in here.
      RIMZ_NODE: process.execPath,
      SHELL: process.env.SHELL ?? "/bin/sh",
      ...(existsSync(rustup) && { RUSTUP_HOME: rustup }),
    },
    programFor: (program) => program,
    wrap({ argv, env }, { cwd, terminal }) {
      // Without a session of its own, a program could type into the caller's terminal.
      const session = terminal ? [] : ["--new-session"];
      return { argv: [...DEAF, bubblewrap, ...flags(), ...session, "--chdir", cwd, ...HEARING, ...argv], env };
    },
    async signal(pid, signal) {
      const everyone = processTable.all();
      const init = everyone.find(({ parent }) => parent === pid);
      const programs = everyone.filter(({ parent }) => parent === init?.pid);
      for (const program of programs) sendSignal(program.pid, signal);
      if (programs.length === 0) sendSignal(pid, "SIGKILL");
    },
  };
}

function systemArguments(): string[] {
  return SYSTEM.filter(existsSync).flatMap((folder) =>
    entryAt(folder)?.isSymbolicLink() ? ["--symlink", readlinkSync(folder), folder] : ["--ro-bind", folder, folder],
  );
}

function mountArguments({ access, source, target }: SandboxMount): string[] {
  if (access === "link") return ["--symlink", source, target];
  if (access === "blank") return ["--tmpfs", target];
  return [access === "read" ? "--ro-bind" : "--bind", source, target];
}
