// A stand-in agent that does as it is told, for launches through the built rimz.
export const CONFIG = '[isolation]\nengine = "podman"\npass-env = ["ROOT", "REPO"]\n';

/** Runs its prompt as a script when headless. In a pane it runs each line that it reads, and reports its status. */
const AGENT = `#!/bin/bash
save() { echo "$1" > "$1"; git add -- "$1"; git commit -qm "$1"; }
if [ ! -t 0 ]; then eval "\${@: -1}"; exit; fi
while printf '\\e]7501;state=idle\\a%s waits\\n' "$RIMZ_HANDLE" && read -r line; do
  printf '\\e]7501;state=working\\a'
  eval "$line"
done
`;

export function install(world) {
  world.config(CONFIG);
  for (const name of ["claude", "codex"]) world.program(name, AGENT);
}

export const screen = async (world, address) => (await world.rimz("pane", "capture", address)).stdout;
export const panes = async (world) => (await world.json("pane", "list")).panes;
