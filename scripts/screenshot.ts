// Takes docs/room.svg: the life of one task, in a real room. Run `npm run build` first.
// The agents are scripts that report a status the way real ones do, so that it needs no account.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Pty } from "../src/terminal/device/pty.ts";
import { Emulator } from "../src/terminal/emulator.ts";
import { Frame } from "../src/terminal/frame.ts";
import { PROJECT, World } from "../test/support/world.ts";
import { svgOf } from "./svg.ts";

const SIZE = { cols: 116, rows: 17 };
const PREFIX = "\0";

const UPLOAD = `export function upload(file) {
  return send(file);
}
`;

const AGENT = String.raw`
for prompt; do :; done
status() { printf '\033]7501;state=%s\007' "$1"; }
step() { printf '\033[32m•\033[0m \033[1m%s\033[0m %s\n' "$1" "$2"; }
edit() { sed -i "$1" upload.js; git commit -qam "$2"; step Edited upload.js; step Committed "$2"; }
printf '\033[2m(a scripted stand-in for an agent)\033[0m\n\n\033[36m›\033[0m %s\n\n' "$prompt"
case "$RIMZ_CHANNEL" in
  retries)
    status working
    step Read upload.js
    edit 's/  return send(file)/  const tries = 1;\n  return retry(() => send(file), tries)/' 'Retry uploads'
    read -r; status done
    while read -r line && [[ $line != *three* ]]; do :; done
    status working
    edit 's/tries = 1/tries = 3/' 'Try three times'
    status done ;;
  fix-lock) status "blocked:kind=permission:msg=$(printf 'Run npm install?' | base64)" ;;
  docs) echo short > README.md; git add README.md; git commit -qm 'Shorten the docs'; status done ;;
esac
exec cat`;

const world = await World.create();
try {
  for (const agent of ["claude", "codex"]) world.script(agent, AGENT);
  world.write("home/.bashrc", String.raw`PS1='\[\e[34m\]\W\[\e[0m\] $ '`);
  world.write("app/upload.js", UPLOAD);
  await world.sh(`git add .; git commit -qm 'Upload files'
    rimz config set --repo check.command 'node --check upload.js'
    rimz agents claude 'Fix the stale lock' -w fix-lock --detach
    rimz agents codex 'Shorten the docs' -w docs --detach`);
  writeFileSync(join(PROJECT, "docs/room.svg"), svgOf(await photograph()));
} finally {
  await world.dispose();
}

async function photograph() {
  const terminal = new Emulator(SIZE);
  const client = new Pty({
    argv: ["rimz", "agents", "claude,term", "Retry uploads", "-w", "retries"],
    cwd: world.repo,
    env: world.env,
    ...SIZE,
    onData: (bytes) => terminal.write(bytes),
    onExit() {},
  });
  const shows = async (pattern) => {
    for (const deadline = Date.now() + 60_000; !pattern.test(terminal.capture()); await delay(50))
      if (Date.now() > deadline) throw new Error(`the room never showed ${pattern}:\n${terminal.capture()}`);
  };
  const press = (keys, outcome) => {
    client.write(keys);
    return shows(outcome);
  };
  const scenes = [];
  const shoot = (caption) => {
    const frame = new Frame(SIZE.cols, SIZE.rows);
    terminal.draw(frame, { x: 0, y: 0, width: SIZE.cols, height: SIZE.rows });
    scenes.push({ caption, frame });
  };

  await shows(/Committed/);
  await world.sh("rimz pane send '@term#retries' 'clear; git --no-pager log --oneline --no-decorate' --enter");
  await shows(/Upload files/);
  await shows(/#docs +review[^]*#retries +working/);
  shoot('Start and watch: rimz agents claude,term "Retry uploads" -w retries');

  await press("\r", /#retries +review/);
  await press(`${PREFIX}R`, /const tries/);
  await press("/const tries\r", /›.*const tries/);
  await press("cOnce is no retry. Try three times.\r", /1 comment to send/);
  shoot("Review: Ctrl-Space R, and your comments go to the agent");

  await press("s", /sent/i);
  await press("q", /Committed Try three times/);
  await shows(/#retries +review/);
  await press(`${PREFIX}M`, /Go on/);
  await press("y\r", /Close the idle panes/);
  await press("y\r", /Enter closes this/);
  await shows(/^(?![^]*#retries)/);
  shoot("Check, land and reclaim: Ctrl-Space M");

  client.close();
  return scenes;
}
