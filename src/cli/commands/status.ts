import { RimzError } from "../../base/errors.ts";
import { workingFolder } from "../../base/working-folder.ts";
import { loadConfigOrDefaults } from "../../config/load.ts";
import { findRepository } from "../../git/repository.ts";
import { statusOn } from "../../status/other-machine.ts";
import { joinReports } from "../../status/report.ts";
import { answering } from "../../status/sources.ts";
import { askForges, statusHere } from "../../status/this-machine.ts";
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
    const hosts = around.then(async (repo) =>
      local ? [] : [...new Set((await loadConfigOrDefaults(repo, reporter)).remote.hosts)],
    );
    if (watch) {
      await (await import("../status/watch.ts")).watchStatus(await hosts, (await around)?.root);
      return { abandonsRest: true };
    }

    reporter.step("reading the status");
    const here = async () => {
      const unreachable = fetch ? await askForges() : [];
      return joinReports([await statusHere(), { unreachable }]);
    };
    const elsewhere = async () =>
      joinReports(await Promise.all((await hosts).map((host) => statusOn(host, { fetch }))));
    const report = joinReports(await Promise.all([here(), elsewhere()]));
    if (format !== "text") return { data: report, abandonsRest: true };
    const { statusText } = await import("../status/text.ts");
    const columns = process.stdout.isTTY ? process.stdout.columns || 80 : Infinity;
    return { text: statusText(report, { columns, here: (await around)?.root }), abandonsRest: true };
  },
});
