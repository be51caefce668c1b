// What the viewer's keys do beyond moving. Each returns the words for the last line.

import { basename, join } from "node:path";
import { runUsersTool } from "../../../base/child/users-tool.ts";
import { ageOf } from "../../../base/duration.ts";
import { entryAt } from "../../../base/files.ts";
import { ownProgram } from "../../../base/paths.ts";
import { excerpt, plural, shellLine, someOf } from "../../../base/text.ts";
import { givenRoot } from "../../../base/working-folder.ts";
import { approveTree, isApproved, withdrawApproval } from "../../../review/approval.ts";
import { addComment, dropComments, editComment, placeOf } from "../../../review/comments.ts";
import { listTurns, takeLook } from "../../../review/look.ts";
import { rewind } from "../../../review/rewind.ts";
import { sendComments } from "../../../review/send.ts";
import { listCheckpoints } from "../../../worktree/checkpoints/records.ts";
import { PAUSE } from "../../screen/pause.ts";
import { sizeText } from "../../worktree/checkpoints.ts";
import { askForComment, askForQuery, choose, confirm } from "./dialogs.ts";
import type { Viewer } from "./viewer.ts";

type Said = Promise<string | void>;

/** On a line, on a file's name for the whole file, or on a comment to edit it. */
export async function comment(viewer: Viewer): Said {
  const { context, tree, page } = viewer;
  const { row } = page;
  if (row?.kind === "comment") {
    const { id, text } = row.comment;
    await askForComment(viewer, placeOf(row.comment), text, (edited) => editComment(context, tree, id, edited));
  } else {
    if (!row?.file || row.kind === "gap") return "move to a line, or to a file's name";
    const line = row.kind === "line" ? row.line : undefined;
    const side = line?.sign === "-" ? "old" : "new";
    const about = { path: row.file.path, line: line?.number ?? null, side, quote: line?.text ?? null } as const;
    await askForComment(viewer, placeOf(about), "", (text) => addComment(context, tree, { ...about, text }));
  }
  viewer.reloadComments();
}

export async function dropComment(viewer: Viewer): Said {
  const { rows, cursor } = viewer.page;
  const row = rows.slice(cursor, cursor + 2).find((one) => one.kind === "comment");
  if (!row) return "move to a comment first";
  if (!(await confirm(viewer, "Drop this comment", `“${excerpt(row.comment.text, 40)}”?`))) return;
  await dropComments(viewer.context, viewer.tree, [row.comment.id]);
  viewer.reloadComments();
}

export async function send(viewer: Viewer): Said {
  const before = viewer.page.comments;
  viewer.reloadComments();
  if (viewer.page.comments.length === 0) return "there are no comments to send; c makes one";
  if (viewer.page.comments.some(({ id }) => !before.some((one) => one.id === id)))
    return "more comments have come in; read them, and send again";
  const { to, comments } = await sendComments(viewer.context, viewer.tree, viewer.shown.look);
  viewer.shown.seen = viewer.shown.look;
  viewer.reloadComments();
  return `sent ${plural(comments.length, "comment")} to ${to}; when it is done, v shows only what is new`;
}

export async function toggleApproval({ context, tree, shown }: Viewer): Said {
  if (shown.isApproved) {
    await withdrawApproval(context, tree);
    shown.isApproved = false;
    return "the approval is withdrawn";
  }
  shown.seen = await approveTree(context, tree, shown.look);
  shown.isApproved = await isApproved(context.repo, tree);
  return shown.isApproved ? "approved; L lands it" : "not approved, since it has changed meanwhile; v shows how";
}

/** As a command of its own, which shows its plan and asks. What was read lands, so uncommitted work is committed. */
export async function land({ context, tree, screen, shown }: Viewer): Said {
  const now = await takeLook(context, tree);
  if (now.files !== shown.look.files) return "not landed, since it has changed meanwhile; r reads it again";
  const root = givenRoot() ? [`--root=${context.repo.root}`] : [];
  const command = [...ownProgram("rimz"), ...root, "land", "--commit", "--", tree.name];
  await screen.lend(() => runUsersTool(`${shellLine(command)}; ${PAUSE}`));
}

/** It offers first the state before the turn that is shown, or else the last that differs. */
export async function chooseRewind(viewer: Viewer): Said {
  const { context, tree, shown } = viewer;
  const { scope, look } = shown;
  const checkpoints = listCheckpoints(tree).filter(({ id }) => id !== look.id);
  if (checkpoints.length === 0) return "there is no earlier checkpoint";
  const lines = checkpoints.map(({ id, at, label, agent, prompt, change }) => {
    const occasion = [agent && `@${agent}`, prompt ? `${label}: ${prompt}` : label].filter(Boolean).join(" ");
    return `${id.padStart(3)} ${ageOf(at).padStart(4)}  ${sizeText(change).padEnd(20)} ${excerpt(occasion, 70)}`;
  });
  const offered = checkpoints.findIndex(({ id, files }) =>
    typeof scope === "object" ? files === scope.before && Number(id) < Number(scope.id) : files !== look.files,
  );
  const chosen = await choose(viewer, `Rewind ${tree.name} to`, lines, Math.max(0, offered));
  if (chosen === undefined) return;
  const { to, saved, spared } = await rewind(context, tree, checkpoints[chosen]!.id);
  await viewer.reload("all");
  const left = spared.length > 0 ? `, but for ${someOf(spared)}` : "";
  return `rewound to checkpoint ${to.id}${left}; ${saved.id} holds what was there`;
}

/** Goes round all the work, what is new, and the last turn, leaving out what the tree does not have. */
export async function nextScope(viewer: Viewer): Said {
  const { scope, seen } = viewer.shown;
  const [turn] = listTurns(viewer.tree);
  const next = scope === "all" && seen ? "new" : typeof scope === "string" && turn ? turn : "all";
  await viewer.reload(next);
  if (next === scope) return "there is nothing else to show: no turn has ended, and nothing was sent or approved";
  if (next === turn) return "< and > go to the turns before and after";
}

export async function stepTurn(viewer: Viewer, step: 1 | -1): Said {
  const { scope } = viewer.shown;
  const turns = listTurns(viewer.tree);
  const turn = turns[typeof scope === "object" ? turns.findIndex(({ id }) => id === scope.id) + step : 0];
  if (!turn) return `there is no ${step > 0 ? "earlier" : "later"} turn that changed a file`;
  await viewer.reload(turn);
}

export async function edit(viewer: Viewer): Said {
  const { row } = viewer.page;
  if (!row?.file) return "move to a file first";
  const path = join(viewer.tree.path, row.file.path);
  if (!entryAt(path)?.isFile()) return `${row.file.path} is not a file in the tree`;
  const line = row.kind === "line" ? row.line.position : row.kind === "comment" ? (row.comment.line ?? 1) : 1;
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const exitCode = await viewer.screen.lend(() => runUsersTool(`${editor} ${shellLine(atLine(editor, path, line))}`));
  await viewer.reload();
  if (exitCode !== 0) return `\`${editor}\` exited with ${exitCode}; $VISUAL names the editor`;
}

function atLine(editor: string, path: string, line: number): string[] {
  const name = basename(editor.trim().split(/\s/)[0]!);
  if (/^(code(-insiders)?|codium|cursor|windsurf)$/.test(name)) return ["--goto", `${path}:${line}`];
  return /^(subl|zed(itor)?|hx)$/.test(name) ? [`${path}:${line}`] : [`+${line}`, path];
}

export async function search(viewer: Viewer, step: 1 | -1): Said {
  const query = await askForQuery(viewer, step > 0 ? "/" : "?");
  if (query === undefined) return;
  viewer.page.query = query || viewer.page.query;
  viewer.searchStep = step;
  return searchAgain(viewer, 1);
}

export async function searchAgain({ page, searchStep }: Viewer, step: 1 | -1): Said {
  if (page.query === "") return "/ starts a search";
  const folded = page.files.filter(({ path }) => page.folded.has(path)).length;
  if (!page.search(step === searchStep ? 1 : -1))
    return `not found: ${page.query}${folded > 0 ? ` (${plural(folded, "folded file")} not searched)` : ""}`;
}
