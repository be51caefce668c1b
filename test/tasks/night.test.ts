// A night in miniature: thirty tasks, a loop, and a room that is killed halfway.
import { expect, test } from "../support/test.ts";
import { until, withTasks } from "./support.ts";

const CHECK = "! grep -rq broken --include=*.txt .";

test(
  "a night ends with a green trunk, and a status that explains the rest",
  { timeout: 400_000 },
  async ({ world }) => {
    const { add, loop, wait, killRoom, trees } = withTasks(world, `[check]\ncommand = "${CHECK}"\n[tasks]\njobs = 4`);
    const expected = {};
    async function plan(outcome, prompt, ...flags) {
      const id = await add(`echo $RIMZ_TASK >> $ROOT/turns; ${prompt}`, "--land", ...flags);
      expected[id] = outcome;
      return id;
    }
    const good = (name, ...flags) => plan("landed", `echo ${name} > ${name}.txt`, ...flags);
    // All three have their tree before any of them lands.
    const edit = (name) => `echo > $ROOT/${name}; ${["x", "y", "z"].map(until).join("; ")}`;
    const landedX = "until grep -qx x $REPO/a.txt; do sleep 0.05; done";

    await plan("landed", `${edit("x")}; sed -i 3s/.*/x/ a.txt`);
    const clash = await plan("conflicts with main", `${edit("y")}; ${landedX}; sed -i 3s/.*/y/ a.txt`);
    await plan(
      "landed",
      `${edit("z")}; ${landedX}; grep -q '^<' a.txt && sed -i '/^[<=>]/d' a.txt || sed -i 3s/.*/z/ a.txt`,
      "--tries",
      "2",
    );
    await plan("was to follow", "true", "--after", clash);
    await plan("landed", "cp one.txt two.txt", "--after", await good("one"));
    await plan("was to follow", "true", "--after", await plan("exited with 7", "echo half > half.txt; exit 7"));
    await plan("fails the check", "echo broken $RANDOM > never.txt", "--tries", "2");
    await plan("landed", "test -e late.txt && echo fine > late.txt || echo broken > late.txt", "--tries", "2");
    await plan("stopped after 1s", "sleep 600", "--timeout", "1s");
    await plan("changed nothing", "true");
    for (const name of ["b1", "b2"]) await good(name);
    await loop("tidy", "date +%s%N > tidy.txt", "--every", "1h", "--land", "--if", "! test -e tidy.txt");
    await wait(...Object.keys(expected));

    // Four that hang fill the queue's places, so the kill finds all the others waiting.
    const hanging = [];
    for (const name of ["h1", "h2", "h3", "h4"])
      hanging.push(await plan("killed", `echo > ${name}.txt; echo > $ROOT/${name}; sleep 600`));
    await plan("was to follow", "true", "--after", hanging[0]);
    let last = await good("c1");
    for (const name of ["c2", "c3"]) last = await good(name, "--after", last);
    for (const name of ["d1", "d2", "d3", "d4", "d5", "d6"]) await good(name);
    await plan("exited with 1", "false");
    await plan("fails the check", "echo broken > worse.txt");
    expect(Object.keys(expected)).toHaveLength(30);
    await expect.poll(() => ["h1", "h2", "h3", "h4"].every((name) => world.exists(name))).toBe(true);
    await killRoom();
    // The loop's time comes while no room runs.
    await world.sh(`sed -i.old 's/"next": ".*"/"next": "2020-01-01T00:00:00.000Z"/' .git/rimz/loops/tidy.json`);
    const tasks = await wait();
    expect(tasks.filter(({ loop }) => loop)).toMatchObject([{ landedOn: "main" }]);

    const status = await world.json("status");
    const { stdout } = await world.rimz("status");
    const turns = world.read("turns").split("\n");
    for (const { id, landedOn, tries } of tasks.filter(({ loop }) => !loop)) {
      const row = status.tasks.find((row) => row.id === id);
      expect(row?.reason ?? (landedOn && "landed"), id).toContain(expected[id]);
      expect(
        turns.filter((turn) => turn === id),
        id,
      ).toHaveLength(tries);
      if (row) expect(stdout).toMatch(new RegExp(`\\b${id}\\b.*${expected[id]}`));
    }
    expect(await trees()).toEqual(status.tasks.flatMap(({ tree }) => tree ?? []).sort());
    expect(
      await world.sh(`${CHECK}; git status --porcelain; sed -n 3,4p a.txt; cat two.txt late.txt c3.txt d6.txt`),
    ).toBe("z\nx\none\nfine\nc3\nd6");
  },
);
