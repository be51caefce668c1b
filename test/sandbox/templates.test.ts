import { join } from "node:path";
import { expect, test } from "../support/test.ts";

test("a template is copied, edited, forked and found", async ({ world }) => {
  expect((await world.json("template", "list")).templates).toMatchObject([
    { name: "default", source: "built-in", default: true, missing: [], problem: null },
  ]);

  const { path } = await world.json("template", "init", "rust");
  expect(path).toBe(join(world.home, ".rimz/templates/rust"));
  world.write(join(path, "Dockerfile"), "FROM rust\n");
  await world.json("template", "init", "wasm", "--from", "rust");
  world.config('[isolation]\ntemplate = "wasm"\n');

  expect(await world.sh('cat "$(rimz template path)/Dockerfile"')).toBe("FROM rust");
  expect((await world.rimz("template")).stdout).toMatch(/wasm \* +user +~\/.rimz\/templates\/wasm +ok/);
});

test("init replaces a template only when forced, and keeps the old one", async ({ world }) => {
  const { path } = await world.json("template", "init", "mine");
  world.write(join(path, "Dockerfile"), "FROM mine\n");

  expect(await world.failure("template", "init", "mine")).toMatchObject({ exitCode: 5, code: "NAME_TAKEN" });
  expect(await world.failure("template", "init", "mine", "--from", "mine", "--force")).toMatchObject({ exitCode: 2 });
  const { backup } = await world.json("template", "init", "mine", "--force");

  expect(world.read(join(backup, "Dockerfile"))).toBe("FROM mine\n");
  expect(world.read(join(path, "Dockerfile"))).toContain("FROM node");
  expect((await world.json("template", "list")).templates.map(({ name }) => name)).toEqual(["default", "mine"]);
});

test("list says what is wrong with a template, and nothing is copied from it", async ({ world }) => {
  world.write("home/.rimz/templates/bare/container.json", "{}");
  for (const [name, settings] of [
    ["typo", '{"runargs": []}'],
    ["windows", '\ufeff{"shell": "/bin/zsh"}\r\n'],
  ]) {
    world.write(`home/.rimz/templates/${name}/Dockerfile`, "FROM scratch\n");
    world.write(`home/.rimz/templates/${name}/container.json`, settings);
  }

  expect((await world.json("template", "list")).templates).toMatchObject([
    { name: "bare", missing: ["Dockerfile"], problem: expect.stringContaining("lacks Dockerfile") },
    { name: "default", problem: null },
    { name: "typo", problem: expect.stringContaining("container.json: runargs") },
    { name: "windows", problem: null },
  ]);
  expect(await world.failure("template", "init", "copy", "--from", "bare")).toMatchObject({ code: "INVALID_CONFIG" });
  expect(world.exists("home/.rimz/templates/copy")).toBe(false);
});

test("a template is a name, never a path into a repository", async ({ world }) => {
  expect(await world.failure("template", "path", "../../../app")).toMatchObject({ exitCode: 2, code: "INVALID_NAME" });
  expect(await world.failure("template", "init", "a/b")).toMatchObject({ code: "INVALID_NAME" });
  expect(await world.failure("template", "path", "defualt")).toMatchObject({
    exitCode: 3,
    hint: expect.stringContaining("`default`"),
  });
});
