import { excerpt } from "../base/text.ts";
import type { Repository } from "../git/repository.ts";
import type { Advance } from "../room/trees/git-worker.ts";
import type { Loop } from "./loops/records.ts";
import type { Task } from "./queue/records.ts";
import { unlandedOf } from "./queue/view.ts";

const SHOWN_OF_EACH = 3;

/** A tree that needs its user has a row of its own. */
export function sidebarRows(repo: Repository, tasks: Task[], loops: Loop[]): Advance["rows"] {
  const treeless = unlandedOf(repo, tasks).filter(({ state, path }) => state === "queued" || !path);
  const taskRows = ["failed", "interrupted", "queued"].flatMap((state) => {
    const labels = treeless.flatMap((task) => (task.state === state ? `${task.id} ${excerpt(task.prompt, 30)}` : []));
    const more = labels.length > SHOWN_OF_EACH ? [`${labels.length - SHOWN_OF_EACH} more`] : [];
    return [...labels.slice(0, SHOWN_OF_EACH), ...more].map((label) => ({ label, state }));
  });
  return [...taskRows, ...loops.map(({ name, paused }) => ({ label: name, state: paused ? "paused" : "loop" }))];
}
