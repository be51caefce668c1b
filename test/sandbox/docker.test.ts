import { expect } from "../support/test.ts";
import { testIn } from "./confined.ts";
import { interceptPodman } from "./engines.ts";

// Podman plays Docker: it answers `info` as a daemon with userns-remap does, and adds no account of its own.
testIn("docker").runIf(process.getuid() === 0)(
  "under Docker the user has a name, and is not remapped",
  async ({ world, tree }) => {
    const info = { ServerVersion: "27.3.1", SecurityOptions: ["name=seccomp,profile=builtin", "name=userns"] };
    await interceptPodman(
      world,
      `case $1 in
        info) echo '${JSON.stringify(info)}'; exit ;;
        run) echo "$*" > "$ROOT/flags"; shift; set -- run --passwd=false "$@" ;;
      esac`,
    );
    expect(await tree.sh("id -un; id -gn", {}, { env: { USER: "tester" } })).toBe("tester\ntester");
    expect(world.read("flags")).toContain("--userns=host --user 0:0");
  },
);
