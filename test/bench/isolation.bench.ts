// What each mode of isolation adds to a launch, in a repository of 1,000 files, with an agent that takes no time itself.
import { rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { obstacleTo, removeContainers, usePodman } from "../sandbox/engines.ts";
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const TARGETS = { sandbox: 1.5 };
const ROUNDS = 15;

const world = await World.create();
try {
  await addFiles(world, 1000);
  world.program("claude", "#!/bin/sh\nif [ -t 0 ]; then : > started; read -r line; else echo done; fi\n");
  world.config('[isolation]\nengine = "podman"\n');

  const flags = { host: ["--isolation", "host"] };
  for (const mode of ["sandbox", "docker"]) {
    const obstacle = await obstacleTo(mode);
    if (obstacle) console.log(`${mode}: skipped, ${obstacle}`);
    else flags[mode] = ["--isolation", mode];
  }
  if (flags.sandbox) flags["sandbox with the firewall"] = [...flags.sandbox, "--firewall"];
  if (flags.docker) await usePodman(world);
  const modes = Object.keys(flags);
  const treeOf = (mode, label) => `${label}-${modes.indexOf(mode)}`;

  async function runHeadless(mode, tree) {
    const { stdout, stderr } = await world.rimz("agents", "claude", "go", "-p", "-w", tree, ...flags[mode]);
    if (stdout !== "done") throw new Error(`the launch in ${mode} failed: ${stderr}`);
  }

  async function openPane(mode, tree) {
    await world.json("agents", "claude", "--detach", "-w", tree, ...flags[mode]);
    for (const deadline = Date.now() + 60_000; !world.exists(world.tree(tree, "started")); await delay(2))
      if (Date.now() > deadline) throw new Error(`the agent in ${mode} never started`);
  }

  async function compare(work, launch, before) {
    const contestants = Object.fromEntries(modes.map((mode) => [mode, (round) => launch(mode, round)]));
    const times = await race(contestants, { rounds: ROUNDS, before });
    for (const mode of modes.slice(1))
      report(`${mode}, ${work}`, { ours: times[mode], theirs: times.host, against: "host", atMost: TARGETS[mode] });
  }

  for (const mode of modes) {
    await world.sh(`rimz worktree new ${treeOf(mode, "kept")}; commit "$TREES/${treeOf(mode, "kept")}" work unlanded`);
    await runHeadless(mode, treeOf(mode, "kept"));
  }
  await compare("-p in an existing tree", (mode) => runHeadless(mode, treeOf(mode, "kept")));
  await compare("-p in a new tree, reclaimed", (mode, round) => runHeadless(mode, treeOf(mode, `new-${round}`)));
  await compare(
    "a new room, tree and pane, until the agent runs",
    (mode, round) => openPane(mode, treeOf(mode, `pane-${round}`)),
    () => world.json("server", "stop"),
  );

  await world.json("agents", "term", "--detach");
  const closeAgents = async (mode) => {
    const agents = (await world.json("pane", "list")).panes.filter(({ agent }) => agent);
    for (const { id } of agents) await world.json("pane", "close", id);
    // The last supervisor's work is collected in the background, which would be timed with the next launch.
    await delay(500);
    rmSync(world.tree(treeOf(mode, "kept"), "started"), { force: true });
  };
  await compare(
    "a new tree and pane in a running room",
    (mode, round) => openPane(mode, treeOf(mode, `more-${round}`)),
    closeAgents,
  );
  await compare(
    "a pane in an existing tree and a running room",
    (mode) => openPane(mode, treeOf(mode, "kept")),
    closeAgents,
  );
  await world.json("server", "stop");
} finally {
  await removeContainers(world);
  await world.dispose();
}
