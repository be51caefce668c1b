import { expect, test } from "../support/test.ts";
import { launch } from "./support.ts";

test("Gemini's status is read from its window title", async ({ world }) => {
  world.script("gemini", `echo up; while read -r n title; do printf '\\033]0;%s\\a' "$title"; echo "set $n"; done`);
  const room = await launch(world, "gemini");
  await room.becomes("@gemini", "idle");
  const titles = [
    "✋  Action Required",
    "◇  Ready",
    "✦  Working…",
    "✋  Action Required",
    "⏲  Working…",
    "◇  Ready",
    "◇  Ready (t)",
  ];
  const statuses = [];
  for (const [index, title] of titles.entries()) {
    await room.send("@gemini", `${index} ${title}`);
    await room.shows("@gemini", `set ${index}`);
    statuses.push((await room.pane("@gemini")).status);
  }
  expect(statuses).toEqual(["blocked", "idle", "working", "blocked", "working", "done", "done"]);
});
