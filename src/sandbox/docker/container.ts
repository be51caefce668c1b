// One container a tree. It runs while any of the tree's programs does, and each of them is an `exec` in it.
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import * as v from "valibot";
import { RimzError } from "../../base/errors.ts";
import { ensureText, readText } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { digest } from "../../base/text.ts";
import type { Isolator } from "../isolator.ts";
import { arrange, blank, type Mount, readable, writable } from "../mounts.ts";
import { homeName, INSIDE, type LaunchPaths, stateFolder } from "../paths.ts";
import { type Engine, runEngine, runEngineToEnd } from "./engine.ts";
import type { Template } from "./templates.ts";

const HARDENING = ["--init", "--read-only", "--tmpfs=/tmp:rw,exec,mode=1777", "--cap-drop=ALL", "--pull=never"];
const SPEC_LABEL = "rimz.spec";
const NETWORK_LABEL = "rimz.network";
/** An engine copies the user's proxy settings into a container unasked, password and all. */
const NO_USER_PROXY = ["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY"]
  .flatMap((name) => [name, name.toLowerCase()])
  .map((name) => `--env=${name}=`);
const NETWORK_FLAGS = { own: ["--network=none", ...NO_USER_PROXY], host: ["--network=host"], template: [] };
/** The default, Ctrl-P Ctrl-Q, would hold back every Ctrl-P. */
const DETACH_KEYS = "ctrl-@,ctrl-@,ctrl-@";
/** With these and a user namespace, which podman allows and Docker does not, a program could shed the mounts. */
const MOUNT_CALLS = ["unshare", "mount", "umount", "umount2", "pivot_root", "open_tree", "move_mount", "fsmount"];

const Inspection = v.tuple([
  v.object({
    State: v.object({ Running: v.boolean() }),
    Config: v.object({ Labels: v.nullish(v.record(v.string(), v.string()), {}) }),
  }),
]);
const SeccompProfile = v.looseObject({ syscalls: v.array(v.looseObject({ names: v.array(v.string()) })) });

export const containerName = (adminDir: string) => `rimz-${digest(adminDir)}`;

type Network = keyof typeof NETWORK_FLAGS;

export async function openContainer(
  { runtime, recipe }: { runtime: Engine; recipe: Template },
  tree: LaunchPaths,
  network: Network,
  runId: string,
  treeMounts: Mount[],
): Promise<Isolator> {
  const { program } = runtime;
  const name = containerName(tree.adminDir);
  await startContainer(program, name, specOf(runtime, recipe, tree, network, treeMounts), network);

  return {
    env: { SHELL: recipe.shell },
    programFor(wanted) {
      if (wanted === process.env.SHELL) return recipe.shell;
      return isAbsolute(wanted) && !isInside(tree.path, wanted) ? basename(wanted) : wanted;
    },
    wrap({ argv, env }, { cwd, terminal }) {
      // Given a name alone, the engine takes the value from its own environment, which keeps secrets out of `ps`.
      const variables = Object.entries(env).flatMap(([key, value]) => [
        "--env",
        process.env[key] === value ? key : `${key}=${value}`,
      ]);
      const flags = ["--interactive", ...(terminal ? ["--tty"] : []), "--detach-keys", DETACH_KEYS, "--workdir", cwd];
      return {
        argv: [program, "exec", ...flags, ...variables, name, ...argv],
        env: { ...process.env, DOCKER_CLI_HINTS: "false" },
      };
    },
    // With the container gone, so is the program.
    signal: (_, signal) => signalRun(program, name, runId, signal).catch(() => {}),
  };
}

/** Signals every process that a run has started in the container. */
export async function signalRun(program: string, name: string, runId: string, signal: NodeJS.Signals) {
  await runEngineToEnd(program, ["exec", name, "sh", `${INSIDE.bin}/signal`, runId, signal.slice("SIG".length)]);
}

export async function stopContainer(program: string, name: string): Promise<void> {
  if (await containerExists(program, name)) await runEngineToEnd(program, ["stop", "-t", "0", name]);
}

export async function containerExists(program: string, name: string): Promise<boolean> {
  // A table has a heading even when it is empty.
  const table = await runEngineToEnd(program, [
    "ps",
    "--all",
    "--format",
    "table {{.Names}}",
    "--filter",
    `name=${name}`,
  ]);
  return table.includes(name);
}

/** A stopped container is replaced when its image or mounts have changed. A running one has programs in it. */
async function startContainer(program: string, name: string, spec: string[], network: Network): Promise<void> {
  const fingerprint = digest(JSON.stringify(spec));
  const found = await runEngine(program, ["container", "inspect", name]).then(
    (answer) => v.parse(Inspection, JSON.parse(answer))[0],
    () => undefined,
  );
  if (found?.State.Running) {
    if (found.Config.Labels[NETWORK_LABEL] === network) return;
    throw new RimzError(
      "ISOLATION_MISMATCH",
      "the tree's container is running with another network than the settings now ask for",
      "end the tree's other programs, then launch again",
    );
  }
  if (found?.Config.Labels[SPEC_LABEL] === fingerprint) {
    await runEngine(program, ["start", name]);
    return;
  }
  if (found) await runEngine(program, ["rm", "--force", name]);
  await runEngine(program, ["run", "--detach", "--name", name, "--label", `${SPEC_LABEL}=${fingerprint}`, ...spec]);
}

function specOf(
  engine: Engine,
  template: Template,
  tree: LaunchPaths,
  network: Network,
  treeMounts: Mount[],
): string[] {
  const state = stateFolder(tree.adminDir);
  // Anywhere else, the read-only root already refuses a write.
  const inScratch = [homedir(), tree.root, tree.commonDir, dirname(tree.path)].filter((path) => /^\/tmp\/./.test(path));
  const mounts = [
    ...inScratch.map(blank),
    ...treeMounts,
    ...(engine.leavesUserNameless ? accountMounts(template, state) : []),
    readable(join(state, "entries"), INSIDE.entries),
    writable(join(state, "homes"), INSIDE.homes),
  ];
  return [
    ...HARDENING,
    ...["no-new-privileges", "label=disable", ...seccompOption(engine, state)].flatMap((it) => ["--security-opt", it]),
    ...engine.asUser,
    ...NETWORK_FLAGS[network],
    `--label=${NETWORK_LABEL}=${network}`,
    ...arrange(mounts, tree.path).flatMap(mountArguments),
    ...Object.entries(template.env).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
    ...template.runArgs,
    `--label=rimz.tree=${tree.path}`,
    "--workdir=/",
    "--entrypoint=sleep",
    template.image,
    "infinity",
  ];
}

/** Without a name for the user, ssh refuses to start and Node's `os.userInfo` throws. */
function accountMounts({ shell, runArgs }: Template, state: string): Mount[] {
  const name = /^[\w.-]+$/.exec(process.env.USER ?? "")?.[0] ?? "user";
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const files = {
    passwd: `${name}:x:${uid}:${gid}::${INSIDE.homes}/${homeName(undefined)}:${shell}\nroot:x:0:0::/root:/bin/sh\n`,
    group: `${name}:x:${gid}:\nroot:x:0:\n`,
  };
  return Object.entries(files).flatMap(([file, text]) => {
    if (runArgs.some((flag) => flag.includes(`/etc/${file}`))) return [];
    ensureText(join(state, file), text);
    return readable(join(state, file), `/etc/${file}`);
  });
}

function mountArguments({ access, source, target }: Mount): string[] {
  if (access === "blank") return ["--tmpfs", `${target}:ro`];
  const fields = ["type=bind", `source=${source}`, `target=${target}`, ...(access === "write" ? [] : ["readonly"])];
  return ["--mount", fields.map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join()];
}

function seccompOption({ seccomp }: Engine, state: string): string[] {
  const original = seccomp && readText(seccomp);
  if (!original) return [];
  const profile = v.parse(SeccompProfile, JSON.parse(original));
  const syscalls = profile.syscalls
    .map((rule) => ({ ...rule, names: rule.names.filter((call) => !MOUNT_CALLS.includes(call)) }))
    .filter(({ names }) => names.length > 0);
  writeFileSync(join(state, "seccomp.json"), JSON.stringify({ ...profile, syscalls }));
  return [`seccomp=${join(state, "seccomp.json")}`];
}
