import { expect, test } from "../support/test.ts";

const PROFILE = '[agents.profiles.brief]\nagent = "opencode"\nappend-system-prompt = "Be brief."\n';
const OWN = '{ // mine\n "permission": { "bash": "deny" }, "instructions": ["mine.md"], }';

async function configGiven(world, variable) {
  world.script("opencode", 'printf %s "$OPENCODE_CONFIG_CONTENT"');
  const env = { OPENCODE_CONFIG_CONTENT: variable };
  const { stdout, stderr } = await world.run("rimz", ["agents", "brief", "go", "-p"], { env });
  return stdout ? JSON.parse(stdout) : stderr;
}

const BOTH = {
  permission: { bash: "deny" },
  instructions: ["mine.md", expect.stringMatching(/instructions\.md$/)],
  plugin: [expect.stringMatching(/session\.mjs$/)],
};

test("opencode keeps the user's inline config, and not that of the agent that launched it", async ({ world }) => {
  world.config(PROFILE);
  const parent = await configGiven(world, OWN);
  expect(parent).toEqual(BOTH);
  const child = await configGiven(world, JSON.stringify(parent));
  expect(child).toEqual(BOTH);
  expect(child.plugin).not.toEqual(parent.plugin);
});

test("a profile's inline config gets the instructions too", async ({ world }) => {
  world.config(`${PROFILE}env.OPENCODE_CONFIG_CONTENT = ${JSON.stringify(OWN)}`);
  expect(await configGiven(world, undefined)).toEqual(BOTH);
});

test("one that cannot be read is not dropped", async ({ world }) => {
  world.config(PROFILE);
  expect(await configGiven(world, '{"permission":')).toContain("OPENCODE_CONFIG_CONTENT is not a JSON object");
  expect(world.started("opencode")).toBeUndefined();
});
