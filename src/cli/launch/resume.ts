import { toRimzError } from "../../base/errors.ts";
import { launch } from "../../launch/launch.ts";
import type { Resumable } from "../../launch/resume/find.ts";
import type { ConsoleReporter } from "../console-reporter.ts";
import type { Format, Result } from "../output.ts";
import { attachingSize } from "./flags.ts";
import { openedData, type OpenedLaunch, openedReceipt } from "./receipt.ts";
import { showRoom } from "./run.ts";

interface Manner {
  detach: boolean;
  format: Format;
  reporter: ConsoleReporter;
}

/** Reopens each launch. One that fails does not hold up the others, but the command then exits 1. */
export async function resumeLaunches(
  room: string,
  launches: Resumable[],
  { detach, format, reporter }: Manner,
): Promise<Result> {
  const size = attachingSize(detach, format);
  const reopened: OpenedLaunch[] = [];
  let exitCode = 0;
  for (const past of launches) {
    const { spec } = past.request;
    try {
      const outcome = await launch({ ...past.request, room, size, detach }, reporter);
      if (outcome.type !== "opened") exitCode = 1;
      else if (outcome.panes.length > 0) reopened.push({ ...outcome, spec, verb: "resumed" });
      else outcome.room.close();
    } catch (error) {
      if (reopened.length === 0 && past === launches.at(-1)) throw error;
      const { message, hint } = toRimzError(error);
      reporter.warn(`${spec} on #${past.channel} was not resumed: ${message}; ${hint}`);
      exitCode = 1;
    }
  }
  reporter.endProgress();

  const shown = size && reopened.at(-1);
  for (const opened of reopened) if (opened !== shown) opened.room.close();
  if (!shown)
    return {
      data: { launches: reopened.map(openedData) },
      text: reopened.map(openedReceipt).join("\n") || "nothing was reopened",
      exitCode,
    };
  await showRoom(shown, reporter);
  return { exitCode };
}
