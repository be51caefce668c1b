// What each mode of isolation adds to a launch, in a repository of 1,000 files, with an agent that takes no time itself.
import { setTimeout as delay } from "node:timers/promises";
import { obstacleTo, removeContainers, usePodman } from "../sandbox/engines.ts";
import { World } from "../support/world.ts";
import { addFiles, race, report } from "./measure.ts";

const ROUNDS = 15;

const world = await World.create();
try {
  await addFiles(world, 1000);
  world.program("claude", "#!/bin/sh\nif [ -t 0 ]; then : > started-$RIMZ_HANDLE; read -r line; else echo done; fi\n");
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

  async function openPanes(mode, tree, count = 1) {
    const spec = Array.from({ length: count }, () => "claude").join();
    const { panes } = await world.json("agents", spec, "--detach", "-w", tree, ...flags[mode]);
    const allRun = () => panes.every(({ handle }) => world.exists(world.tree(tree, `started-${handle}`)));
    for (const deadline = Date.now() + 60_000; !allRun(); await delay(2))
      if (Date.now() > deadline) throw new Error(`an agent in ${mode} never started`);
  }

  /** The last supervisor's work is collected in the background, which would be timed with the next launch. */
  async function rest() {
    await delay(500);
    await world.sh('rm -f "$TREES"/kept-*/started-*');
  }

  async function stopRoom() {
    await world.json("server", "stop");
    await rest();
  }

  async function closeAgents() {
    const agents = (await world.json("pane", "list")).panes.filter(({ agent }) => agent);
    for (const { id } of agents) await world.json("pane", "close", id);
    await rest();
  }

  async function compare(work, launch, before) {
    const contestants = Object.fromEntries(modes.map((mode) => [mode, (round) => launch(mode, round)]));
    const times = await race(contestants, { rounds: ROUNDS, before });
    for (const mode of modes.slice(1))
      report(`${mode}, ${work}`, { ours: times[mode], theirs: times.host, against: "host" });
  }

  for (const mode of modes) {
    await world.sh(`rimz worktree new ${treeOf(mode, "kept")}; commit "$TREES/${treeOf(mode, "kept")}" work unlanded`);
    await runHeadless(mode, treeOf(mode, "kept"));
  }
  await compare("-p in an existing tree", (mode) => runHeadless(mode, treeOf(mode, "kept")));
  await compare("-p in a new tree, reclaimed", (mode, round) => runHeadless(mode, treeOf(mode, `new-${round}`)));

  const inNewTree = (label, count) => (mode, round) => openPanes(mode, treeOf(mode, `${label}-${round}`), count);
  const inKeptTree = (count) => (mode) => openPanes(mode, treeOf(mode, "kept"), count);
  await compare("a pane in a new room and tree", inNewTree("pane"), stopRoom);
  await compare("a pane in a new room and an existing tree", inKeptTree(), stopRoom);
  await compare("three panes in a new room and tree", inNewTree("team", 3), stopRoom);

  await world.json("agents", "term", "--detach");
  await compare("a pane in a running room and a new tree", inNewTree("more"), closeAgents);
  await compare("a pane in a running room and an existing tree", inKeptTree(), closeAgents);
  await compare("three panes in a running room and an existing tree", inKeptTree(3), closeAgents);
  await world.json("server", "stop");
} finally {
  await removeContainers(world);
  await world.dispose();
}
