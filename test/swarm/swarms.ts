/** Passes only in a tree whose line 5 of a.txt says `fixed`. */
export const CHECK = "grep -qx fixed a.txt";
export const FIX = "sed -i.bak '5s/.*/fixed/' a.txt; rm a.txt.bak";
export const BOTCH = "echo wrong >> b.txt; git commit -qam wrong";

/** Starts a swarm of stand-ins that run these scripts, and returns its exit code with its --json result. */
export async function swarm(world, scripts, ...flags) {
  for (const [name, script] of Object.entries(scripts)) world.script(name, script);
  const agents = Object.keys(scripts).join();
  const words = ["swarm", "fix line 5", "--agents", agents, "--test-cmd", CHECK, "--json", ...flags];
  return resultOf(await world.rimz(...words));
}

export function resultOf({ exitCode, stdout, stderr }) {
  if (!stdout) throw new Error(stderr);
  return { exitCode, ...JSON.parse(stdout) };
}

export async function latest(world) {
  return (await world.json("swarm", "list")).tasks[0];
}

export const statesOf = ({ candidates }) => candidates.map(({ state }) => state);
