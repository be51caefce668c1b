import { formatDuration } from "../../base/duration.ts";
import { RimzError } from "../../base/errors.ts";
import type { CheckedParams, Status } from "../protocol.ts";
import type { Peer } from "../rpc/peer.ts";
import type { Pane } from "./pane.ts";

const POLL_MS = 50;

/** Returns the pane's status at the moment when it showed the text and had one of the statuses. */
export async function waitForPane(
  pane: Pane,
  { text, status, timeoutMs }: Omit<CheckedParams<"pane.wait">, "address">,
  peer: Peer,
): Promise<Status> {
  const hasShownText = text === undefined ? () => true : textWatcher(pane, text);
  let seen = pane.status;
  const outcome = await until(pane, peer, timeoutMs, () => {
    seen = pane.status;
    return hasShownText() && (status?.includes(seen) ?? true);
  });
  if (outcome === "met") return seen;
  const wanted = [text && `show \`${text}\``, status && `become ${status.join(" or ")}`].filter(Boolean).join(" and ");
  if (outcome === "ended" && !pane.closed) {
    throw new RimzError(
      "NOT_FOUND",
      `${pane.address} exited with ${pane.exitCode}, and did not ${wanted}`,
      `\`rimz pane capture '${pane.address}'\` shows its output`,
    );
  }
  if (outcome === "ended") {
    throw new RimzError(
      "NOT_FOUND",
      `${pane.address} closed, and did not ${wanted}`,
      "`rimz pane list` shows the panes",
    );
  }
  throw new RimzError(
    "TIMEOUT",
    `${pane.address} did not ${wanted} within ${formatDuration(timeoutMs ?? 0)}; it is ${pane.status}`,
    `look at it with \`rimz pane capture '${pane.address}'\``,
  );
}

/** Checks at every change of the pane, so that a passing status is not missed, and often in between. */
export function until(pane: Pane, peer: Peer, timeoutMs: number | undefined, isMet: () => boolean) {
  const deadline = performance.now() + (timeoutMs ?? Infinity);
  return new Promise<"met" | "ended" | "late">((resolve) => {
    const check = () => {
      const late = performance.now() >= deadline || peer.socket.destroyed;
      const outcome = isMet() ? "met" : pane.closed || pane.isDead ? "ended" : late ? "late" : undefined;
      if (!outcome) return;
      clearInterval(poll);
      pane.off("change", check);
      resolve(outcome);
    };
    const poll = setInterval(check, POLL_MS);
    pane.on("change", check);
    check();
  });
}

/** Looks through the output of this run once, and from then on only through what can have changed. */
function textWatcher(pane: Pane, text: string): () => boolean {
  const { emulator } = pane;
  let read = { reads: -1, line: 0, cols: 0 };
  let found = false;
  return () => {
    if (found || read.reads === pane.reads) return found;
    const overlap = Math.ceil((2 * text.length) / emulator.cols) + text.split("\n").length;
    const from = read.cols === emulator.cols ? Math.min(read.line, emulator.screenLine) - overlap : 0;
    const end = { line: emulator.screenLine + emulator.rows - 1, x: emulator.cols - 1 };
    const first = Math.max(emulator.firstLine, Math.min(pane.firstLineOfRun, emulator.screenLine));
    const shown = emulator.text({ line: Math.max(from, first), x: 0 }, end);
    read = { reads: pane.reads, line: emulator.screenLine, cols: emulator.cols };
    // Lines come without their trailing spaces, but a prompt such as `$ ` ends in one.
    return (found = shown.includes(text) || (text.endsWith(" ") && `${shown}\n`.includes(`${text.trimEnd()}\n`)));
  };
}
