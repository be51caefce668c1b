// Takes docs/room.svg: a real room with real vim and a real shell, on a copy of src/. Run `npm run build` first.
// The agents are scripts that report a status the way real ones do, so that it needs no account and always looks the same.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Pty } from "../src/terminal/device/pty.ts";
import { Emulator } from "../src/terminal/emulator.ts";
import { Frame } from "../src/terminal/frame.ts";
import { PROJECT, World } from "../test/support/world.ts";
import { svgOf } from "./svg.ts";

const SIZE = { cols: 148, rows: 34 };

const AGENT = String.raw`
for prompt; do :; done
status() { printf '\033]7501;state=%s\007' "$1"; }
step() { printf '\033[32m•\033[0m \033[1m%s\033[0m %s\n' "$1" "$2"; }
printf '\033[2m(a scripted stand-in for an agent)\033[0m\n\n\033[36m›\033[0m %s\n\n' "$prompt"
case "$RIMZ_HANDLE#$RIMZ_CHANNEL" in
  *#feat-a)
    step Read src/base/duration.ts
    echo 'export const WEEK_MS = 7 * 24 * 60 * 60 * 1000;' >> src/base/duration.ts
    git commit -qam 'Accept weeks in durations'
    step Edited src/base/duration.ts
    step Committed "$(git log -1 --format=%s)"
    step Running 'npm test'
    status working ;;
  claude#fix-lock) status "blocked:kind=permission:msg=$(printf 'Run npm install?' | base64)" ;;
  *#fix-lock) status working ;;
  *) echo short > README.md; git add README.md; git commit -qm 'Shorten the docs'; status done ;;
esac
exec cat`;

const world = await World.create();
try {
  await world.sh(`git rm -q a.txt b.txt; cp -R '${PROJECT}/src' .; git add .; git commit -qm 'Add the sources'`);
  for (const agent of ["claude", "codex", "gemini"]) world.script(agent, AGENT);
  world.write("home/.bashrc", String.raw`PS1='\[\e[34m\]\W\[\e[0m\] $ '`);
  world.write("home/.vimrc", "syntax on\nset background=dark number nowrap noswapfile\nhighlight LineNr ctermfg=8\n");
  writeFileSync(join(PROJECT, "docs/room.svg"), svgOf(await photograph()));
} finally {
  await world.dispose();
}

async function photograph() {
  await world.sh(`rimz agents claude,codex 'Fix the stale lock' -w fix-lock --detach
    rimz agents gemini 'Shorten the docs' -w docs --detach`);
  const terminal = new Emulator(SIZE);
  const client = new Pty({
    argv: ["rimz", "agents", "vim,codex+term", "Accept weeks in durations", "-w", "feat-a"],
    cwd: world.repo,
    env: world.env,
    ...SIZE,
    onData: (bytes) => terminal.write(bytes),
    onExit() {},
  });
  const shows = async (text) => {
    for (const deadline = Date.now() + 30_000; !terminal.capture().includes(text); await delay(50))
      if (Date.now() > deadline) throw new Error(`the room never showed ${text}:\n${terminal.capture()}`);
  };

  await shows("npm test");
  await world.sh(`rimz pane send '@vim#feat-a' ':edit src/layout/parse.ts' --enter
    rimz pane send '@term#feat-a' 'clear; git --no-pager log --oneline --stat -1' --enter`);
  await shows("1 file changed");
  await shows('"src/layout/parse.ts"');
  await shows("Accept weeks in duratio…");

  const frame = new Frame(SIZE.cols, SIZE.rows);
  terminal.draw(frame, { x: 0, y: 0, width: SIZE.cols, height: SIZE.rows });
  client.close();
  return frame;
}
