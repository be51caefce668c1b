// Real bubblewrap and real podman for the tests and the benchmark. Podman keeps everything in the world, and uses no registry.
import { dirname, join } from "node:path";
import { findProgram } from "../../src/base/files.ts";
import { findBubblewrap } from "../../src/sandbox/bubblewrap/sandbox.ts";
import { World } from "../support/world.ts";

/** Gives the world a default template whose image is an empty root, with this machine's programs mounted in. */
export async function usePodman(world) {
  const folder = join(world.root, "podman");
  world.write(
    "podman/containers.conf",
    `[containers]
netns = "host"
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
tmp_dir = "${folder}/tmp"
`,
  );
  world.write(
    "podman/storage.conf",
    `[storage]\ndriver = "vfs"\ngraphroot = "${folder}/graph"\nrunroot = "${folder}/run"\n`,
  );
  // Without root, podman takes its folders from these instead.
  world.env.XDG_CONFIG_HOME = join(folder, "config");
  world.env.XDG_DATA_HOME = join(folder, "data");
  world.env.XDG_RUNTIME_DIR = join(folder, "run");
  world.env.CONTAINERS_CONF = join(folder, "containers.conf");
  world.env.CONTAINERS_STORAGE_CONF = join(folder, "storage.conf");

  const programs = [...new Set([join(world.root, "bin"), dirname(process.execPath), "/usr/bin"])];
  const settings = {
    shell: "/bin/bash",
    env: { PATH: programs.join(":") },
    runArgs: ["/usr", ...programs].map((path) => `--volume=${path}:${path}:ro`),
  };
  world.write("home/.rimz/templates/default/container.json", JSON.stringify(settings));
  world.write("home/.rimz/templates/default/Dockerfile", "FROM scratch\nADD root.tar /\n");
  await world.sh(`cd "$ROOT/podman"; mkdir -p root/{usr,etc,tmp}; chmod 1777 root/tmp; mkdir -m 700 run
    for name in bin sbin lib lib64; do ln -s usr/$name root/$name; done
    tar --owner=0 --group=0 -C root -cf ~/.rimz/templates/default/root.tar .`);
}

/** Runs a line of shell before each podman command, which it may end early. */
export async function interceptPodman(world, line) {
  const real = await world.sh("command -v podman");
  world.program("podman", `#!/bin/sh\n${line}\nexec ${real} "$@"\n`);
}

export async function removeContainers(world) {
  if (!world.env.CONTAINERS_CONF) return;
  await world.run("podman", ["rm", "--all", "--force", "--time", "0"]);
  await world.run("podman", ["rmi", "--all", "--force"]);
  // What a container made there belongs to other user ids.
  if (process.getuid() !== 0) await world.run("podman", ["unshare", "rm", "-rf", join(world.root, "podman/root")]);
}

/** Why a mode cannot be tested on this machine, or undefined if it can. */
export async function obstacleTo(mode) {
  if (mode === "sandbox")
    return findBubblewrap().then(
      () => undefined,
      ({ message }) => message,
    );
  if (!findProgram("podman")) return "podman is not on PATH";
  const world = await World.create();
  await usePodman(world);
  const flags = ["--rm", "--init", "--volume=/usr:/usr:ro", "--rootfs", join(world.root, "podman/root")];
  const asUser = process.getuid() === 0 ? [] : ["--userns=keep-id"];
  const { failed, stderr } = await world.run("podman", ["run", ...asUser, ...flags, "/bin/true"]);
  await removeContainers(world);
  await world.dispose();
  return failed ? `podman cannot run a container: ${stderr}` : undefined;
}
