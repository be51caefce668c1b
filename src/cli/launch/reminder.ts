// An empty room looks the same after a reboot as on the first day, so it says what can come back.
import { silent } from "../../base/reporter.ts";
import { plural } from "../../base/text.ts";
import { earlierTabs, stillStanding } from "../../launch/resume/find.ts";

/** Undefined if the room has no launch with an agent to go back to. */
export async function resumeReminder(room: string): Promise<string | undefined> {
  const tabs = (await earlierTabs({ room }, silent)).filter(({ isClosed, agents }) => !isClosed && agents > 0);
  const agents = (await stillStanding(tabs)).reduce((total, tab) => total + tab.agents, 0);
  if (agents === 0) return undefined;
  return `\`rimz agents resume\` brings back ${plural(agents, "agent")} that ran here`;
}
