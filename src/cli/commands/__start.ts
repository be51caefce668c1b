import { once } from "node:events";
import { loadCatalog } from "../../agents/catalog.ts";
import { toRimzError } from "../../base/errors.ts";
import { findProgram } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { givenRoot, workingFolder } from "../../base/working-folder.ts";
import type { Config } from "../../config/load.ts";
import { findRepository } from "../../git/repository.ts";
import { readLaunches } from "../../launch/history/record.ts";
import { launch } from "../../launch/launch.ts";
import { findRoomRoot, enclosingRoom } from "../../room/client.ts";
import { command } from "../command.ts";
import { requireTerminal } from "../room/attach.ts";
import { Field } from "../screen/field.ts";
import { Form } from "../screen/form.ts";

export default command({
  summary: "Ask for a prompt, a layout and a name, and launch that: the room's key for new work",
  hidden: true,
  async run({ reporter, config }) {
    requireTerminal();
    const repo = await findRepository(workingFolder());
    const { usual, known } = await layoutsToOffer(await config());
    const prompt = new Field("Prompt", { hasLines: true });
    const [layout, name] = [new Field("Layout", { text: usual }), new Field("Name")];
    const form = new Form([
      { field: prompt, hint: "what the agent is to do; it may be left empty" },
      { field: layout, hint: known.join(" ") },
      ...(repo ? [{ field: name, hint: `of its tree in ${repo.name}; it may be left empty` }] : []),
    ]);

    while ((await form.fill()) === "submitted") {
      const request = {
        spec: layout.text.trim(),
        prompt: prompt.text.trim() || undefined,
        tree: repo && { name: name.text.trim() || undefined },
      };
      try {
        const outcome = await launch({ ...request, root: givenRoot(), args: [], isolation: {} }, reporter);
        if (outcome.type !== "opened") continue;
        outcome.room.close();
        reporter.endProgress();
        const { notes = [] } = outcome.workspace;
        for (const note of notes) reporter.say(note);
        if (notes.length + reporter.warnings.length === 0) return;
        reporter.say("It has started. Enter closes this.");
        await once(process.stdin.resume(), "data");
        return void process.stdin.pause();
      } catch (error) {
        reporter.endProgress();
        const { message, hint } = toRimzError(error);
        form.complaint = `${message}\n${hint}`;
      }
    }
  },
});

/** `usual` is the room's last layout with an agent, else an agent that is installed. */
async function layoutsToOffer(config: Config) {
  const { kinds, profiles, saved } = await loadCatalog(config, silent);
  const installed = [...kinds.values()].flatMap(({ name, command = name }) =>
    findProgram((Array.isArray(command) ? command : command.split(" "))[0] ?? "") ? name : [],
  );
  const last = readLaunches(enclosingRoom() ?? (await findRoomRoot()), silent).findLast(
    ({ headless, members }) => !headless && members.some(({ kind }) => kind),
  );
  return {
    usual: last?.spec ?? installed[0] ?? "term",
    known: [...installed, ...profiles.keys(), ...saved.keys(), "term"],
  };
}
