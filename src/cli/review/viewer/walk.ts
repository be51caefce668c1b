// Shows trees in the viewer, one after another.

import { toRimzError } from "../../../base/errors.ts";
import { latinKey } from "../../../terminal/input/latin-key.ts";
import type { Context } from "../../../worktree/tree/context.ts";
import { listTrees, type Tree } from "../../../worktree/tree/trees.ts";
import { FullScreen } from "../../screen/full-screen.ts";
import { BINDINGS, type Outcome, point } from "./keys.ts";
import { readShown, stagesNow } from "./shown.ts";
import { Viewer } from "./viewer.ts";

/** The oldest first. */
export async function treesAwaitingReview(context: Context): Promise<Tree[]> {
  const waiting = (await stagesNow(context)).flatMap(({ stage, tree }) =>
    stage === "review" && tree.marker ? tree : [],
  );
  return waiting.sort((a, b) => a.marker.created_at.localeCompare(b.marker.created_at));
}

/** A tree that has landed leaves the walk. */
export async function walkThrough(given: Context, trees: Tree[]): Promise<void> {
  let viewer: Viewer | undefined;
  const warn = (warning: string) => (viewer ? void (viewer.message = warning) : given.reporter.warn(warning));
  const context = { ...given, reporter: { warn, step: () => {} } };
  let index = 0;
  const first = await readShown(context, trees[0]!, "all");
  using screen = new FullScreen(context.config.room);
  screen.askColors();
  const place = () => (trees.length > 1 ? `${index + 1} of ${trees.length}` : "");
  const turnTo = async (next: number) => {
    const shown = await readShown(context, trees[next]!, "all");
    index = next;
    return new Viewer(context, trees[index]!, screen, shown, place());
  };

  viewer = new Viewer(context, trees[0]!, screen, first, place());
  for (;;) {
    try {
      const leave = await follow(viewer);
      if (leave === "quit") return;
      if (leave === "landing" && (await hasLanded(context, viewer.tree))) {
        trees = trees.filter((tree) => tree !== viewer?.tree);
        if (trees.length === 0) return;
        viewer = await turnTo(index % trees.length);
      } else if (leave === "landing") await viewer.reload();
      else if (trees.length === 1) viewer.message = "there is no other tree in this review";
      else viewer = await turnTo((index + (leave === "next" ? 1 : trees.length - 1)) % trees.length);
    } catch (error) {
      const { message, hint } = toRimzError(error);
      viewer.message = `${message}; ${hint}`;
      // Outside the `try`, so that a fault in drawing ends the viewer.
      viewer.draw();
    }
  }
}

/** Takes keys until one leaves the tree. */
async function follow(viewer: Viewer) {
  const { screen } = viewer;
  for (;;) {
    if (screen.isBehind) viewer.fit();
    else viewer.draw();
    const event = await screen.next();
    if (event.type === "quit") return "quit";
    if (event.type === "mouse") point(viewer, event);
    if (event.type !== "key") continue;
    const binding = BINDINGS.find(({ keys }) => keys.includes(latinKey(event).name));
    if (binding?.busy) {
      viewer.message = `${binding.busy}…`;
      viewer.draw();
    }
    viewer.message = "";
    const outcome: Outcome = await binding?.run(viewer);
    if (typeof outcome === "object") return outcome.leave;
    viewer.message ||= outcome ?? "";
  }
}

async function hasLanded(context: Context, { marker }: Tree): Promise<boolean> {
  const left = listTrees(context.repo).flatMap((tree) => (tree.marker && tree.marker.id === marker.id ? tree : []));
  const [staged] = await stagesNow(context, left);
  return !staged || staged.stageAtRest === "landed";
}
