import { ageOf } from "../../../base/duration.ts";
import { excerpt, plural } from "../../../base/text.ts";
import { listSwarms } from "../../../swarm/find.ts";
import { type SwarmView, viewOf } from "../../../swarm/view.ts";
import { command } from "../../command.ts";
import { table } from "../../table.ts";

const LATEST = 20;

export default command({
  summary: "List this repository's swarms, the latest first",
  flags: { all: { describe: `Also show ended swarms older than the latest ${LATEST}` } },
  progress: "reading the swarms",
  async run({ flags, reporter, open }) {
    const context = await open("read", { lenient: true });
    const tasks = (await listSwarms(context, (problem) => reporter.warn(problem))).map((swarm) =>
      viewOf(context.repo, swarm),
    );
    const shown = tasks.filter(({ state }, index) => flags.all || index < LATEST || state === "running");
    const listing = table(["SWARM", "STATE", "WINNER", "CANDIDATES", "AGE", "PROMPT"], shown.map(reportOn));
    const hidden = tasks.length - shown.length;
    const more = hidden > 0 ? `\n--all shows ${plural(hidden, "older swarm")}` : "";
    return {
      data: { tasks },
      text: tasks.length > 0 ? listing + more : "no swarms; `rimz swarm --help` shows how to start one",
    };
  },
});

function reportOn({ task, state, winner, candidates, createdAt, prompt }: SwarmView): string[] {
  const states = candidates.map(({ state }) => state);
  const counts = [...new Set(states)].map((state) => `${states.filter((other) => other === state).length} ${state}`);
  const age = ageOf(createdAt);
  return [task, state, winner ?? "-", counts.join(", "), age, excerpt(prompt)];
}
