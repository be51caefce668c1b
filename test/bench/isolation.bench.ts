// What each mode of isolation adds to a launch: a headless agent that exits at once, from command to exit.
import { obstacleTo, removeContainers, usePodman } from "../sandbox/engines.ts";
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const TARGETS = { sandbox: 1.5 };

const world = await World.create();
try {
  await addFiles(world, 1000);
  world.program("claude", "#!/bin/sh\necho done\n");
  world.config('[isolation]\nengine = "podman"\n');

  const flags = { host: ["--isolation", "host"] };
  for (const mode of ["sandbox", "docker"]) {
    const obstacle = await obstacleTo(mode);
    if (obstacle) console.log(`${mode}: skipped, ${obstacle}`);
    else flags[mode] = ["--isolation", mode];
  }
  if (flags.sandbox) flags["sandbox with the firewall"] = [...flags.sandbox, "--firewall"];
  if (flags.docker) await usePodman(world);

  const launch = async (mode, tree) => {
    const { stdout, stderr } = await world.rimz("agents", "claude", "go", "-p", "-w", tree, ...flags[mode]);
    if (stdout !== "done") throw new Error(`the launch in ${mode} failed: ${stderr}`);
  };
  const modes = Object.keys(flags);
  const keptTree = (mode) => `kept-${modes.indexOf(mode)}`;
  for (const mode of modes) {
    await world.sh(`rimz worktree new ${keptTree(mode)}; commit "$TREES/${keptTree(mode)}" work unlanded`);
    await launch(mode, keptTree(mode));
  }

  const cases = {
    "into a new tree, which is then reclaimed": (mode, round) => launch(mode, `new-${modes.indexOf(mode)}-${round}`),
    "into an existing tree": (mode) => launch(mode, keptTree(mode)),
  };
  for (const [work, run] of Object.entries(cases)) {
    const times = await race(Object.fromEntries(modes.map((mode) => [mode, (round) => run(mode, round)])), {
      rounds: 9,
    });
    for (const mode of modes.slice(1))
      report(`${mode}, ${work}`, { ours: times[mode], theirs: times.host, against: "host", atMost: TARGETS[mode] });
  }
} finally {
  await removeContainers(world);
  await world.dispose();
}
