// The sandbox: the host's own programs, in namespaces that hold little else.
import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { messageOf, RimzError } from "../base/errors.ts";
import { entryAt, findProgram } from "../base/files.ts";
import { expandHome, isInside, rimzHome } from "../base/paths.ts";
import { processTable } from "../base/process-table/index.ts";
import { sendSignal } from "../base/processes.ts";
import { arrange, blank, type Mount, readable, writable } from "./boundary.ts";
import type { Plan } from "./confine.ts";
import type { Enclosure } from "./enclosure.ts";
import { networkOf } from "./network/sharing.ts";
import { homeName, INSIDE, stateFolder } from "./site.ts";
import { runTool } from "./tool.ts";

/** Only these are shown, since a socket in a read-only folder such as /run still takes connections. */
const STANDARD = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys"];
const SYSTEM = [...STANDARD, "/nix/store", "/run/current-system", "/home/linuxbrew"];
const ROOTS_SECRETS = ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"];

// From a user namespace of its own, a program could unlink the mount points that hold the boundary.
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

export function openSandbox(bubblewrap: string, plan: Plan, entryId: string, treeMounts: Mount[]): Enclosure {
  const own = (folder: "entries" | "homes", name: string) =>
    [join(stateFolder(plan.site.adminDir), folder, name), join(INSIDE[folder], name)] as const;
  const mounts = arrange(
    [
      ...hostMounts(plan),
      ...treeMounts,
      readable(...own("entries", entryId)),
      writable(...own("homes", homeName(plan.agent?.kind))),
    ],
    plan.site,
  );
  const sealed = ["/", ...mounts.filter(({ access }) => access === "blank").map(({ target }) => target)];
  const walls = [
    ...NAMESPACES,
    ...(networkOf(plan.isolation) === "host" ? ["--share-net"] : []),
    ...SCRATCH,
    ...systemArguments(),
    ...mounts.flatMap(mountArguments),
    ...sealed.flatMap((folder) => ["--remount-ro", folder]),
  ];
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
      return { argv: [...DEAF, bubblewrap, ...walls, ...session, "--chdir", cwd, ...HEARING, ...argv], env };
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

function mountArguments({ access, source, target }: Mount): string[] {
  if (access === "blank") return ["--tmpfs", target];
  return [access === "read" ? "--ro-bind" : "--bind", source, target];
}

/** Hides the user's folders wherever they are, then shows the tools that are installed in them. */
function hostMounts({ site, argv: [program = ""], isolation }: Plan): Mount[] {
  const personal = [homedir(), rimzHome(), site.root, site.commonDir, dirname(site.path)].filter(existsSync);
  const hidden = personal
    .flatMap((folder) => [resolve(folder), realpathSync(folder)])
    .filter((folder) => !["/tmp", ...SYSTEM].some((needed) => isInside(folder, needed)));
  const isShown = (path: string) =>
    SYSTEM.some((folder) => isInside(folder, path)) && !hidden.some((folder) => isInside(folder, path));
  const isTooWide = (realPath: string) => ["/tmp", ...hidden].some((folder) => isInside(realPath, folder));

  const searched = [dirname(process.execPath), ...(process.env.PATH ?? "").split(delimiter)];
  const programs = [program, process.env.SHELL ?? ""].flatMap((name) =>
    name.includes("/") && (!isAbsolute(name) || isInside(site.path, name)) ? [] : (findProgram(name) ?? []),
  );
  // Resolved first, so that the folder that is checked is the one that is mounted, even with `..` after a link.
  const tools = [...searched.flatMap(withLibraries), ...programs.flatMap(installationOf)]
    .map((path) => resolve(path))
    .filter((path) => !isShown(path) && existsSync(path) && !isTooWide(realpathSync.native(path)));
  const asked = isolation.settings["read-only"].map(expandHome).filter(existsSync);
  const resolver = ["/etc/resolv.conf"].filter(existsSync).map((path) => realpathSync(path));
  const secrets = process.getuid?.() === 0 ? ROOTS_SECRETS.filter(existsSync) : [];

  const shown = [...new Set([...tools, ...asked, ...resolver].map((path) => resolve(path)))].filter(
    (path) => !isShown(path) && !isInside(site.path, path),
  );
  return [
    ...hidden.map(blank),
    ...secrets.map((path) => (entryAt(path)?.isDirectory() ? blank(path) : readable("/dev/null", path))),
    // What lies in a shown folder comes with it, and may be a link that nothing can be mounted on.
    ...shown
      .filter((path) => !shown.some((other) => other !== path && isInside(other, path) && !hidden.includes(other)))
      .map((path) => readable(path)),
  ];
}

/** Not `share`: `~/.local/share` holds keyrings and logins. */
function withLibraries(folder: string): string[] {
  const beside = basename(folder) === "bin" ? ["lib", "libexec", "include", "pyvenv.cfg"] : [];
  return [folder, ...beside.map((name) => join(dirname(folder), name))];
}

function installationOf(program: string): string[] {
  const real = realpathSync(program);
  const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  return [program, packages ?? real, ...withLibraries(dirname(real)).slice(1)];
}
