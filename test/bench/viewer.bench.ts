// The time from starting `rimz review` in a PTY to its first screen, for a small and a large diff.

import { spawn } from "node-pty";
import { BIN, World } from "../support/world.ts";
import { race, report } from "./measure.ts";

const world = await World.create();
try {
  const write = (files, word) =>
    `mkdir -p src; for n in $(seq ${files}); do seq -f "export const value%g = ${word}($n);" 100 > src/file$n.ts; done`;
  await world.sh(`${write(100, "before")}; git add .; git commit -qm files; rimz worktree new small; rimz worktree new large
    cd $TREES/small; ${write(1, "after")}; cd $TREES/large; ${write(100, "after")}`);

  let exited = Promise.resolve();
  const firstScreen = (name) => () => {
    const env = { ...world.env, TERM: "xterm-256color" };
    const viewer = spawn(process.execPath, [BIN, "review", name], { cols: 120, rows: 40, cwd: world.repo, env });
    exited = new Promise((resolve) => viewer.onExit(resolve));
    const drawn = new Promise((resolve) =>
      viewer.onData((text) => text.includes("approve") && resolve(viewer.write("q"))),
    );
    return Promise.race([drawn, exited.then(() => Promise.reject(new Error("the viewer drew nothing")))]);
  };
  const { small, large } = await race(
    { small: firstScreen("small"), large: firstScreen("large") },
    { rounds: 11, before: () => exited },
  );
  await exited;
  report("first screen of 20,000 changed lines", { ours: large, theirs: small, against: "200 lines", atMost: 2 });
} finally {
  await world.dispose();
}
