import { expect, test } from "../support/test.ts";
import { addresses, recordStarts } from "./panes.ts";

const DUO = `[agents.teams.duo]
layout = "writer,critic+term"
leader = "critic"
scratch-files = ["notes/"]
roles = [{ role = "writer", profile = "claude", model = "opus" }, { role = "critic", profile = "codex" }]`;

test("each member learns its role and its teammates' real handles, and only the leader the prompt", async ({
  world,
}) => {
  const nextStart = recordStarts(world);
  await world.json("agents", "term:coder", "-w", "t");
  await world.json("teams", "forge", "paint the barn", "-w", "t");
  const [planner, coder, reviewer] = [
    await nextStart("planner"),
    await nextStart("coder-2"),
    await nextStart("reviewer"),
  ];
  expect(planner.args.at(-1)).toBe("paint the barn");
  expect(planner.after("--append-system-prompt")).toMatch(
    /You are @planner[^]*@coder-2 \(coder\)[^]*rimz message @coder-2/,
  );
  expect(coder.after("-c")).toMatch(/You are @coder-2, the coder.*@planner \(planner, who leads\)/);
  expect([...coder.args, ...reviewer.args].join(" ")).not.toContain("barn");
});

test("a running team is reported, not launched twice, with or without a tree", async ({ world }) => {
  await Promise.all([1, 2].map(() => world.json("teams", "forge", "-w", "t")));
  await world.json("teams", "forge");
  expect((await world.rimz("teams", "forge")).stdout).toContain("forge is already running on #app");
  expect(await addresses(world)).toHaveLength(6);
  expect((await world.json("teams")).teams).toMatchObject([{ name: "forge", running: ["t", "app"] }]);
  expect((await world.json("agents")).agents[1]).toMatchObject({ handle: "coder", kind: "codex", team: "forge" });
});

test("scratch files do not make the tree dirty", async ({ world }) => {
  world.config(DUO);
  await world.json("teams", "duo", "-w", "t");
  world.write(world.tree("t", "notes/plan.md"), "plan");
  expect((await world.row("t")).dirty).toBe(false);
});

test("a team branches from the fetched trunk, and from what is here when origin is away", async ({ world }) => {
  await world.sh(
    'publish; git clone -q "$ROOT/origin.git" ../other; commit ../other news.txt new; git -C ../other push -q',
  );
  expect(await world.sh("rimz teams forge -w t")).not.toContain("lacks");
  expect(world.exists(world.tree("t", "news.txt"))).toBe(true);
  await world.sh('mv "$ROOT/origin.git" "$ROOT/away.git"; commit . unpushed 1');
  expect(await world.rimz("teams", "forge", "-w", "u")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/origin\/main lacks 1 commit of main.*--base main/),
    stderr: expect.stringContaining("warning"),
  });
});

test("stop closes one team's own panes, and asks which when there are several", async ({ world }) => {
  world.config(DUO);
  for (const tree of ["t", "u"]) await world.json("teams", "duo", "-w", tree);
  await world.json("agents", "gemini", "-w", "t");
  expect(await world.failure("teams", "stop", "duo")).toMatchObject({ code: "AMBIGUOUS_REF" });
  await world.json("teams", "stop", "duo#t");
  expect(await addresses(world)).toEqual(["critic#u", "gemini#t", "term#u", "writer#u"]);
  expect((await world.rimz("teams", "stop", "duo")).stderr).toContain("removed clean tree");
  expect(await world.failure("teams", "stop", "duo")).toMatchObject({ code: "NOT_FOUND" });
});

test("show gives the roles, and a wrong name its close matches", async ({ world }) => {
  world.config(DUO);
  expect(await world.json("teams", "show", "duo")).toMatchObject({
    leader: "critic",
    roles: [{ role: "writer", runs: "claude", model: "opus" }, { role: "critic" }, { role: "term" }],
  });
  for (const words of [["forj"], ["show", "forj"], ["resume", "forj"]])
    expect(await world.failure("teams", ...words)).toMatchObject({
      exitCode: 3,
      hint: expect.stringContaining("`forge`"),
    });
});
