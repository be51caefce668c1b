import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/test.ts";
import { PROJECT } from "./support/world.ts";

/** Unpacks the tarball where a project would have it, with nothing beside it but the one module that is not bundled. */
async function install(world) {
  await world.sh(
    `mkdir -p $ROOT/pack/source $ROOT/user/node_modules/rimz; cd $ROOT/pack/source
     cp -R "$PROJECT"/{package.json,README.md,config,dist,docs,layouts} .; npm pkg delete scripts
     tar -xzf "$(npm pack --silent)" -C $ROOT/user/node_modules/rimz --strip-components 1
     ln -s "$PROJECT/node_modules/node-pty" $ROOT/user/node_modules/`,
    { env: { PROJECT } },
  );
  return join(world.root, "user");
}

test("the packed program launches a shipped team", async ({ world }) => {
  const rimz = join(await install(world), "node_modules/rimz/dist/js/rimz.js");
  await world.sh(`${rimz} teams forge -w t --detach; ${rimz} config init`);
  await expect.poll(() => world.started("codex")?.env.PWD).toBe(world.tree("t"));
});

test("the library's example compiles and runs against the packed tarball", async ({ world }) => {
  const user = await install(world);
  const [, example] = /```ts\n([^]*?)```/.exec(readFileSync(join(PROJECT, "docs/reference/library.md"), "utf8"));
  world.write(join(user, "example.mts"), example);
  await world.sh(`${PROJECT}/node_modules/.bin/tsc --strict --module nodenext --target es2022 example.mts >&2`, {
    cwd: user,
  });
  expect(await world.sh(`node ${user}/example.mjs`)).toBe("released, landed");
  expect(world.exists(world.tree("scout/a.txt"))).toBe(true);
});
