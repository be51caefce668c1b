import { findProgram } from "../../src/base/files.ts";
import { BIN } from "../support/world.ts";

/** For a script to send rimz a signal. */
export const signalRimz = (signal) => `kill -${signal} $(cat $ROOT/rimz.pid)`;

/** A script that runs `action` once, when the first command that matches the glob `pattern` has run. */
export const onceAt = (pattern, action) =>
  `if [[ $line == ${pattern} ]] && mkdir $ROOT/fired 2> /dev/null; then { ${action}; } >&2; fi`;

/** Puts a script in front of the programs that rimz starts. It runs before or after the real one, and finds the command in `$line`. */
export function intercept(world, script, when = "after") {
  for (const name of ["git", "tar"]) {
    const real = `${findProgram(name, world.env.PATH)} "$@"; status=$?`;
    const steps = when === "after" ? [real, script] : [script, real];
    world.write(
      `intercept/${name}`,
      `#!/bin/bash\nexport PATH=\${PATH#*:} ROOT=${world.root} TREES=${world.trees} HOME=${world.home}; line="${name} $*"\n${steps.join("\n")}\nexit $status\n`,
      { mode: 0o755 },
    );
  }
  // A stand-in that outlives rimz has init or the user's session manager as its parent, so `$PPID` is no safe target.
  const rimz = ["-c", 'echo $$ > "$ROOT/rimz.pid"; exec "$@"', "sh", process.execPath, BIN];
  const env = { PATH: `${world.root}/intercept:${world.env.PATH}` };
  return (args) => world.run("/bin/sh", [...rimz, ...args], { env });
}
