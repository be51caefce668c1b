// A launch as the user sees it: its receipt, and the room if there is a terminal to show it on.
import { printable } from "../../base/text.ts";
import { launch, type Outcome } from "../../launch/launch.ts";
import type { ConsoleReporter } from "../console-reporter.ts";
import type { Result } from "../output.ts";
import { attach } from "../room/attach.ts";
import { reclaimLines } from "../worktree/receipts.ts";
import { type LaunchWords, toRequest } from "./flags.ts";
import {
  headline,
  openedData,
  type OpenedLaunch,
  openedReceipt,
  promptLine,
  showPreview,
  treeData,
} from "./receipt.ts";

export async function runLaunch(words: LaunchWords, reporter: ConsoleReporter): Promise<Result | void> {
  const request = toRequest(words, reporter);
  const outcome = await launch(request, reporter);
  reporter.endProgress();
  switch (outcome.type) {
    case "declined":
      return reporter.say("Launch aborted; nothing changed.");
    case "previewed":
      return showPreview(outcome);
    case "finished":
      return showFinished(outcome, reporter);
    case "opened": {
      const opened: OpenedLaunch = { ...outcome, spec: request.spec, verb: request.resume ? "resumed" : "launched" };
      if (request.size) return showRoom(opened, reporter);
      outcome.room.close();
      return { data: openedData(opened), text: openedReceipt(opened) };
    }
  }
}

export function showRoom(opened: OpenedLaunch, reporter: ConsoleReporter): Promise<void> {
  const { room, panes, settings } = opened;
  if (panes.some((pane) => !pane.opened)) reporter.say(printable(headline(opened)));
  const { warnings } = reporter;
  const prompt = promptLine(opened);
  const notices = [
    warnings.length > 0 && `warning: ${warnings.join(" · ")}`,
    ...(opened.workspace.notes ?? []),
    prompt && `the prompt is ${prompt}`,
  ];
  return attach(room, {
    pane: (panes.find(({ focused }) => focused) ?? panes[0])?.id,
    settings,
    notice: notices.filter(Boolean).join(" · ") || undefined,
  });
}

function showFinished(
  { workspace, reclaimed, exitCode, output, handle }: Outcome & { type: "finished" },
  reporter: ConsoleReporter,
): Result {
  for (const line of reclaimed ? reclaimLines(reclaimed) : []) reporter.say(line);
  const tree = treeData(workspace);
  const worktree = tree && {
    ...tree,
    outcome: reclaimed?.outcome ?? "kept",
    keepReasons: reclaimed?.outcome === "kept" ? reclaimed.report.keepReasons : [],
  };
  return { data: { handle, channel: workspace.channel, exitCode, output, worktree }, exitCode };
}
