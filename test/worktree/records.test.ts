// The fixtures are records as a release wrote them. They must open for ever, so they are never edited.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { settingsIdFormat } from "../../src/config/files.ts";
import { acceptedFormat } from "../../src/config/project-file.ts";
import { tryFormat } from "../../src/git/try-record.ts";
import { latestFormat, resultFormat } from "../../src/land/check/results.ts";
import { runFormat } from "../../src/launch/runs.ts";
import { reviewFormat } from "../../src/review/record.ts";
import { roomFormat } from "../../src/room/known-rooms.ts";
import { loopFormat } from "../../src/tasks/loops/records.ts";
import { counterFormat, taskFormat } from "../../src/tasks/queue/records.ts";
import { checkpointFormat } from "../../src/worktree/checkpoints/records.ts";
import { turnsFormat } from "../../src/worktree/checkpoints/turns.ts";
import { landingsFormat } from "../../src/worktree/proof/landings.ts";
import { repositoryFormat } from "../../src/worktree/register/known-repositories.ts";
import { portsFormat } from "../../src/worktree/register/ports.ts";
import { intentFormat } from "../../src/worktree/register/register.ts";
import { renameFormat } from "../../src/worktree/rename/journal.ts";
import { seedsFormat } from "../../src/worktree/seed/apply.ts";
import { signalFormat } from "../../src/worktree/signals.ts";
import { holderFormat } from "../../src/worktree/tree/holders.ts";
import { answerFormat } from "../../src/worktree/tree/last-answer.ts";
import { leaseFormat } from "../../src/worktree/tree/leases.ts";
import { markerFormat } from "../../src/worktree/tree/marker.ts";
import { promptFormat } from "../../src/worktree/tree/prompt.ts";
import { restoreFormat } from "../../src/worktree/undo/records.ts";
import { expect, test } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";

const FIXTURES = join(PROJECT, "test/fixtures/records");

test.for([
  ["marker.json", markerFormat],
  ["lease.json", leaseFormat],
  ["holder.json", holderFormat],
  ["seeds.json", seedsFormat],
  ["intent.json", intentFormat],
  ["rename.json", renameFormat],
  ["try.json", tryFormat],
  ["ports.json", portsFormat],
  ["repository.json", repositoryFormat],
  ["settings-id.json", settingsIdFormat],
  ["accepted.json", acceptedFormat],
  ["landings.json", landingsFormat],
  ["check-result.json", resultFormat],
  ["latest-check.json", latestFormat],
  ["prompt.json", promptFormat],
  ["pull-request.json", answerFormat],
  ["run.json", runFormat],
  ["room.json", roomFormat],
  ["checkpoint.json", checkpointFormat],
  ["turns.json", turnsFormat],
  ["review.json", reviewFormat],
  ["task.json", taskFormat],
  ["task-counter.json", counterFormat],
  ["loop.json", loopFormat],
  ["signal.json", signalFormat],
  ["removal/record.json", restoreFormat],
])("%s opens whole", ([name, format]) => {
  const { version: _version, ...fields } = JSON.parse(readFileSync(join(FIXTURES, name), "utf8"));
  expect(format.read(join(FIXTURES, name))).toMatchObject(fields);
});

test("a stored removal is restored, in a repository that has moved since", async ({ world }) => {
  const contents = await world.sh(
    `git clone -q -b main "$FIXTURES/removal-base.bundle" $ROOT/moved; cd $ROOT/moved
     mkdir -p .git/rimz/removed; cp -R "$FIXTURES/removal" .git/rimz/removed/20261225211950224-t
     rimz worktree restore t > /dev/null; cd ../moved-worktrees/t; git status --porcelain --branch; git show :a.txt; cat a.txt .env`,
    { env: { FIXTURES } },
  );
  expect(contents.split("\n")).toEqual([
    "## t",
    "MM a.txt",
    "one",
    "two",
    "staged",
    "one",
    "two",
    "staged",
    "edited",
    "A=2",
  ]);
});

test("records from a newer rimz are left untouched, with a message", async ({ world }) => {
  await world.sh("rimz worktree new gone; rimz worktree remove gone; rimz worktree new t; rimz worktree lease t");
  world.config("[agents.worktree]\nrestore-days = 0");
  const paths = [
    await world.sh("ls $REPO/.git/rimz/removed/*/record.json"),
    "app/.git/worktrees/t/rimz-lease.json",
    "home/.rimz/ports.json",
  ];
  for (const path of paths) world.write(path, '{"version":2}');
  for (const words of [["gc"], ["worktree", "release", "t"], ["worktree", "new", "u"]]) {
    expect((await world.rimz(...words)).stderr).toContain("from a newer rimz");
  }
  expect(paths.map((path) => world.read(path))).toEqual(paths.map(() => '{"version":2}'));
  expect(await world.sh("ls $TREES; git branch --format='%(refname:short)'")).toBe("t\nmain\nt");
});
