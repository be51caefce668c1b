// An empty room looks the same after a reboot as on the first day, so it says what can come back.
import { silent } from "../../base/reporter.ts";
import { plural } from "../../base/text.ts";
import { readLaunches } from "../../launch/record.ts";
import { stillStanding } from "../../launch/resume.ts";

/** Undefined if the room has no launch with an agent to go back to. */
export async function resumeReminder(room: string): Promise<string | undefined> {
  const launches = await stillStanding(readLaunches(room, silent).filter(({ headless }) => !headless));
  const agents = launches.flatMap(({ members }) => members).filter(({ kind }) => kind !== null);
  if (agents.length === 0) return undefined;
  return `\`rimz agents resume\` brings back ${plural(agents.length, "agent")} that ran here`;
}
