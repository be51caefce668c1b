// When a loop fires.
import { Cron } from "croner";
import * as v from "valibot";
import { parseDuration } from "../../base/duration.ts";
import { messageOf, RimzError } from "../../base/errors.ts";
import { checkSignalName } from "../../worktree/signals.ts";

/** Exactly one is set, as it was written. */
export const Trigger = v.object({
  every: v.optional(v.string()),
  cron: v.optional(v.string()),
  signal: v.optional(v.string()),
});
export type Trigger = v.InferOutput<typeof Trigger>;

export function checkTrigger({ every, cron, signal }: Trigger): Trigger {
  if ([every, cron, signal].filter((one) => one !== undefined).length !== 1)
    throw new RimzError("USAGE", "a loop needs one of --every, --cron and --signal", "give one, such as --every 1h");
  if (every !== undefined && parseDuration(every, "--every") < 1000)
    throw new RimzError("USAGE", "a loop fires at most once a second", "give --every 1s or more");
  if (signal !== undefined) checkSignalName(signal);
  if (cron !== undefined) nextByCron(cron, new Date());
  return { every, cron, signal };
}

/** The first time after `now`, however many were missed since it was `due`. Undefined for a signal. */
export function nextTime({ every, cron }: Trigger, now = new Date(), due = now): Date | undefined {
  if (cron !== undefined) return nextByCron(cron, now);
  if (every === undefined) return undefined;
  const period = parseDuration(every, "--every");
  // A firing that is a little late keeps the beat, and one that was missed begins a new one.
  const from = now.getTime() - due.getTime() < period / 2 ? due : now;
  return new Date(from.getTime() + period);
}

function nextByCron(expression: string, now: Date): Date {
  try {
    // Croner would take a date for a schedule that fires once.
    if (expression.includes(":")) throw new Error("it is a time, not a pattern");
    const next = new Cron(expression, { mode: "5-part" }).nextRun(now);
    if (next) return next;
    throw new Error("that day never comes");
  } catch (error) {
    throw new RimzError(
      "USAGE",
      `--cron: \`${expression}\` is no schedule: ${messageOf(error).replace(/^CronPattern: /, "")}`,
      "give the minute, hour, day, month and weekday, as in '0 3 * * 1-5'",
    );
  }
}
