import { RimzError } from "../../base/errors.ts";
import { workingFolder } from "../../base/working-folder.ts";
import { findRepository } from "../../git/repository.ts";
import { PULSE_MS, PULSE_VARIABLE } from "../../status/other-machine.ts";
import { answering } from "../../status/sources.ts";
import { hostsOf, statusEverywhere } from "../../status/status.ts";
import { command } from "../command.ts";

export default command({
  summary: "Show every tree of every repository, with what needs you first",
  flags: {
    watch: { describe: "Keep the list up to date, with keys to attach and to land" },
    fetch: { describe: "First ask the forges about pull requests" },
    local: { describe: "Leave out the machines of remote.hosts" },
  },
  examples: [
    ["rimz status", "Who waits for you, and what can land"],
    ["rimz status --watch", "The same, live"],
  ],
  async run({ flags: { watch, fetch, local }, format, reporter }) {
    if (watch && !(format === "text" && process.stdin.isTTY && process.stdout.isTTY))
      throw new RimzError("USAGE", "--watch needs a terminal", "a script can run `rimz status --json` again and again");
    const around = answering(findRepository(workingFolder())).catch(() => undefined);
    const hosts = around.then((repo) => (local ? [] : hostsOf(repo, reporter)));
    if (watch) {
      await (await import("../status/watch.ts")).watchStatus(await hosts, (await around)?.root);
      return { abandonsRest: true };
    }

    reporter.step("reading the status");
    const report = await pulsing(statusEverywhere(hosts, { fetch }));
    if (format !== "text") return { data: report, abandonsRest: true };
    const { statusText } = await import("../status/text.ts");
    const columns = process.stdout.isTTY ? process.stdout.columns || 80 : Infinity;
    return { text: statusText(report, { columns, here: (await around)?.root }), abandonsRest: true };
  },
});

/** Blank lines before the JSON tell a machine that asks that this one is busy, and not silent. */
function pulsing<T>(work: Promise<T>): Promise<T> {
  if (!process.env[PULSE_VARIABLE]) return work;
  const beat = () => process.stdout.write("\n");
  const timer = setInterval(beat, PULSE_MS);
  beat();
  return work.finally(() => clearInterval(timer));
}
