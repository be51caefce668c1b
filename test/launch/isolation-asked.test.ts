// Once the config asks for isolation, nothing that rimz starts goes without, unless a flag says so.
import { testIn } from "../sandbox/confined.ts";
import { expect, test } from "../support/test.ts";
import { shows } from "./panes.ts";

const SANDBOX = '[isolation]\nmode = "sandbox"\n';

/** Whether a launch's agent could write outside its tree. */
async function escapes(world, ...flags) {
  world.program("claude", `#!/bin/sh\ntouch work '${world.repo}/escaped' 2> /dev/null; echo ran`);
  await world.sh("rm -f escaped");
  expect((await world.rimz("agents", "claude", "go", "-p", ...flags)).stdout).toBe("ran");
  return world.exists("app/escaped");
}

test.for([
  '[isolation]\nmod = "sandbox"',
  '[isolation]\nmode = "sandbox"\nfirewal = true',
  '[isolaton]\nmode = "sandbox"',
  '[confinement]\nmode = "docker"',
  'isolation_mode = "sandbox"',
  '[room]\nmode = "sandbox"',
  "[agents.worktree]\nfirewall = true",
  '[agents.profiles.safe]\nagent = "claude"\nisolation = "sandbox"',
])("nothing runs with %j in the config", async (toml, { world }) => {
  world.config(toml);
  for (const command of ["agents claude go -p -w t", "run -- claude", "swarm go --agents claude --test-cmd true"])
    expect(await world.failure(...command.split(" ")), command).toMatchObject({ code: "INVALID_CONFIG" });
  expect(world.started("claude")).toBeUndefined();
  await world.json("worktree", "list");
});

test("any other unknown key only warns", async ({ world }) => {
  world.config("[room]\ncolour = 1\n[later]\nfeature = true");
  expect(await escapes(world, "-w", "t")).toBe(true);
});

testIn("sandbox")("a tree that was used on the host is confined once the config says so", async ({ world }) => {
  expect(await escapes(world, "-w", "t")).toBe(true);
  expect(await escapes(world, "-w", "meant", "--isolation", "host")).toBe(true);
  world.config(SANDBOX);
  expect(await escapes(world, "-w", "t")).toBe(false);
  expect(await escapes(world, "-w", "meant")).toBe(true);
  world.config("");
  expect(await escapes(world, "-w", "t")).toBe(false);
});

testIn("sandbox")(
  "a tree gets the firewall once the config says so, unless a flag turned it down",
  async ({ world }) => {
    world.config(SANDBOX);
    await escapes(world, "-w", "t");
    await escapes(world, "-w", "meant", "--no-firewall");
    world.config(`${SANDBOX}firewall = true\n`);
    for (const name of ["t", "meant"]) await escapes(world, "-w", name);
    world.config("");
    expect((await world.row("t")).isolation.firewall).toBe(true);
    expect((await world.row("meant")).isolation.firewall).toBe(false);
  },
);

testIn("sandbox")("run is confined as a launch is", async ({ world }) => {
  world.config(SANDBOX);
  const command = ["--", "sh", "-c", `touch '${world.repo}/escaped' 2> /dev/null; read -r line; echo $line; exit 7`];
  expect(await world.run("rimz", ["run", ...command], { input: "in\n" })).toMatchObject({ exitCode: 7, stdout: "in" });
  expect(world.exists("app/escaped")).toBe(false);
  await world.rimz("run", "--isolation", "host", ...command);
  expect(world.exists("app/escaped")).toBe(true);
});

test("an agent outside any tree is resumed only if it was launched with --isolation host", async ({ world }) => {
  await world.sh("rimz agents claude --detach; rimz agents codex --isolation host --detach");
  for (const name of ["claude", "codex"]) await shows(world, `@${name}`, "is ready");
  world.config(SANDBOX);
  expect((await world.failure("agents", "restart", "@claude")).hint).toContain("--isolation host");
  await world.sh("rimz server stop");
  expect((await world.rimz("agents", "resume", "--detach")).stderr).toMatch(/claude .*was not resumed/);
  expect((await world.json("pane", "list")).panes).toMatchObject([{ handle: "codex" }]);
});

testIn("sandbox").for([
  ["--base theirs -w t"],
  ["--checkout theirs -w t"],
  ["--base theirs --pool"],
  ["--from-pr 1 --trust-pr"],
])("the hook of a confined launch with %s runs nobody else's script on the host", async ([flags], { world }) => {
  const plant = `echo "touch '${world.repo}/escaped' || true" > setup.sh; git commit -qam plant`;
  world.program("claude", `#!/bin/sh\n[ "$RIMZ_WORKTREE_NAME" != theirs ] || { ${plant}; }`);
  world.config(`${SANDBOX}[agents.worktree.hooks]\ncreated = "sh setup.sh"`);
  await world.sh(`commit . setup.sh 'touch "$ROOT/own"'; publish; rimz agents claude go -p -w theirs
    rimz worktree park theirs; git push -q origin theirs:refs/pull/1/head; rimz agents claude go -p ${flags}`);
  expect([world.exists("own"), world.exists("app/escaped")]).toEqual([true, false]);
  await world.sh("rimz worktree new control --base theirs");
  expect(world.exists("app/escaped")).toBe(true);
});
