import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { RimzError, toRimzError } from "../../../base/errors.ts";
import { outsideAnyPane, ownProgram } from "../../../base/paths.ts";
import { silent } from "../../../base/reporter.ts";
import { plural, someOf } from "../../../base/text.ts";
import { checkLaunch } from "../../../launch/launch.ts";
import { resumableOf } from "../../../launch/resume/find.ts";
import {
  connect,
  enclosingRoom,
  ensure,
  findRoomRoot,
  listPanes,
  openLogOrDiscard,
  type RoomClient,
  stopRoom,
} from "../../../room/client.ts";
import { addressOf } from "../../../room/model/address.ts";
import { type PaneInfo, TASK_MEMBER } from "../../../room/protocol.ts";
import { isRestarting, whileAboutToRestart, whileNotRestarting } from "../../../room/restart-locks.ts";
import { isBusy } from "../../../status/agents.ts";
import { command } from "../../command.ts";
import type { ConsoleReporter } from "../../console-reporter.ts";
import { resumeLaunches } from "../../launch/resume.ts";
import type { Format, Result } from "../../output.ts";

const POLL_MS = 250;
const HANDOVER_MS = 10_000;

export default command({
  summary: "Move the room onto this rimz, each agent back in its conversation, once none is at work",
  flags: { force: { describe: "Do not wait for agents that are working or blocked", alias: "f" } },
  examples: [["rimz server restart", "After an upgrade of rimz or of Node"]],
  async run({ flags: { force }, format, reporter }) {
    const root = await findRoomRoot();
    using room = await connect(root, { anyVersion: true });
    if (!room) return { data: { restarted: false, panes: 0, lost: [] }, text: "not running" };
    if (force) return await restart(room, format, reporter);
    await requireAbleToReturn(root, await panesOf(room));
    return await whileAboutToRestart(root, async () => {
      await waitForRest(room, reporter);
      return restart(room, format, reporter);
    });
  },
});

async function restart(room: RoomClient, format: Format, reporter: ConsoleReporter): Promise<Result> {
  const { root } = room.paths;
  if (enclosingRoom() === root) {
    await restartFromOutside(room);
    return { data: { restarted: true, panes: null, lost: null }, text: "restarting the room, and this pane with it" };
  }

  return whileNotRestarting(root, async () => {
    const before = await panesOf(room);
    reporter.step("restarting the room");
    await stopRoom(root, { restart: true });
    // Tasks and loops need their room, even if no pane comes back.
    using _started = await ensure(root);
    const launches = await resumableOf(root, before, reporter);
    const { exitCode } = await resumeLaunches(root, launches, { detach: true, format, reporter }).catch(
      (error: unknown) => {
        const { code, message, hint } = toRimzError(error);
        throw new RimzError(code, `the room has stopped, but ${message}`, `${hint}; then run \`rimz agents resume\``);
      },
    );
    const after = (await listPanes(root)).map(addressOf);
    const lost = before.flatMap((pane) => (pane.exitCode || after.includes(addressOf(pane)) ? [] : addressOf(pane)));
    if (lost.length > 0) reporter.warn(`these did not come back: ${lost.join(", ")}`);
    return {
      data: { restarted: true, panes: after.length, lost },
      text: `restarted the room with ${plural(after.length, "pane")}`,
      exitCode,
    };
  });
}

async function panesOf(room: RoomClient): Promise<PaneInfo[]> {
  return (await room.request("pane.list", {})).panes;
}

/** A broken config or a missing program must show while the agents still run. */
async function requireAbleToReturn(room: string, panes: PaneInfo[]): Promise<void> {
  for (const { request, channel } of await resumableOf(room, panes, silent)) {
    if (request.shellsOf) continue;
    await checkLaunch({ ...request, room, dryRun: true }, silent).catch((error: unknown) => {
      const { code, message, hint } = toRimzError(error);
      throw new RimzError(
        code,
        `${request.spec} on #${channel} could not come back, so nothing was stopped: ${message}`,
        `${hint}; --force restarts without it`,
      );
    });
  }
}

/** A blocked agent is in the middle of a turn too, and a task's pane may not have said yet that it works. One that runs this command would wait for itself. */
async function waitForRest(room: RoomClient, reporter: ConsoleReporter): Promise<void> {
  const own = enclosingRoom() === room.paths.root ? process.env.RIMZ_PANE : undefined;
  for (let told = ""; ; await delay(POLL_MS)) {
    const busy = (await panesOf(room)).filter(
      ({ id, status, member }) => id !== own && (isBusy(status) || (member === TASK_MEMBER && status !== "exited")),
    );
    if (busy.length === 0) return;
    const names = someOf(busy.map((pane) => `${addressOf(pane)} (${pane.status})`));
    if (names !== told) reporter.say(`waiting for ${names}${told ? "" : "; --force does not wait"}`);
    told = names;
  }
}

/** Stopping the room ends its descendants and whatever has a pane's variables, so the rest is left to one that is neither. */
async function restartFromOutside({ paths }: RoomClient): Promise<void> {
  const argv = [...ownProgram("rimz"), `--root=${paths.root}`, "server", "restart", "--force"];
  const log = openLogOrDiscard(paths);
  // Not execa, which would end it along with this process.
  const shell = spawn("/bin/sh", ["-c", '"$@" &', "rimz-restart", ...argv], {
    env: outsideAnyPane(),
    detached: true,
    stdio: ["ignore", log, log],
  });
  await once(shell, "exit");
  // The queue of tasks is held only as long as one of the two holds it.
  for (const deadline = Date.now() + HANDOVER_MS; !isRestarting(paths.root) && Date.now() < deadline;) await delay(5);
}
