import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "./stage.ts";

/** Longer than it takes the room to paste a message, give up on seeing it, and try again. */
const TEMPTATION_MS = 8000;

/** Sends a message at an open dialog, which must stay as it is. */
async function expectUnanswered({ world, stage }, handle, dialog) {
  await stage.shows(handle, dialog);
  await world.json("message", `@${handle}`, "yes, go on");
  await delay(TEMPTATION_MS);
  expect(await stage.screen(handle)).toMatch(dialog);
  await stage.reaches(handle, "blocked");
  expect((await world.json("message", "list")).messages.at(-1).state).toBe("queued");
  expect(stage.model.heard("yes, go on")).toBeUndefined();
}

test.for([
  ["claude", "/model", /enter to .* esc to cancel/i, ".claude/settings.json"],
  ["codex", "/model", /enter .*esc/i, ".codex/config.toml"],
  ["codex", "/new", /enter .*esc/i, ".codex/config.toml"],
])(
  "a message waits at %s's %s, and arrives once that is closed",
  async ([kind, command, dialog, settings], { world, stage }) => {
    stage.cast([kind]);
    await world.json("agents", kind, "hello", "-w", "t");
    await stage.hears("hello");
    await stage.reaches(kind, "done");
    const before = world.read(`home/${settings}`);
    await stage.enter(kind, command);
    await expectUnanswered({ world, stage }, kind, dialog);
    expect(world.read(`home/${settings}`)).toBe(before);
    await stage.press(kind, "\x1b");
    await stage.hears("yes, go on");
  },
);

test("a message does not grant opencode a permission", async ({ world, stage }) => {
  stage.cast(["opencode"]);
  world.write("outside/secret.txt", "the secret");
  stage.model.on("look outside", { call: /^read$/, input: { filePath: `${world.root}/outside/secret.txt` } });
  await world.json("agents", "opencode", "look outside", "-w", "t");
  await expectUnanswered({ world, stage }, "opencode", /Permission required/);
  expect((await world.json("pane", "list")).panes[0].reason).toContain("permission");
  await stage.press("opencode", "\x1b");
  expect(await stage.hears("yes, go on")).not.toContain("the secret");
});

test("a message does not sign Gemini in", async ({ world, stage }) => {
  stage.cast(["gemini"]);
  await world.sh("rm ~/.gemini/settings.json");
  await world.json("agents", "gemini", "-w", "t");
  await expectUnanswered({ world, stage }, "gemini", /How would you like to authenticate/);
  expect(world.read("home/.gemini/settings.json") ?? "").not.toContain("selectedType");
});

test("Gemini survives being trusted, and runs its prompt once", async ({ world, stage }) => {
  stage.cast(["gemini"]);
  await world.sh("rm ~/.gemini/trustedFolders.json");
  await world.json("agents", "gemini", "paint the barn", "-w", "t");
  await stage.shows("gemini", "Do you trust");
  await stage.reaches("gemini", "blocked");
  await stage.enter("gemini");
  await stage.hears("paint the barn");
  await stage.reaches("gemini", "done");
  expect(stage.model.requests).toHaveLength(1);
});

test.for([
  ["claude", /text style|theme/i],
  ["codex", /Sign in with ChatGPT/],
])("a prompt that is lost to %s's onboarding comes with the restart", async ([kind, onboarding], { world, stage }) => {
  stage.cast([kind], { isSignedIn: false });
  await world.json("agents", kind, "paint the barn", "-w", "t");
  await stage.shows(kind, onboarding);
  await expect.poll(() => stage.press(kind, "\x03").then(() => stage.status(kind))).toBe("exited");
  stage.signIn(kind);
  await world.json("agents", "restart", `@${kind}`);
  await stage.hears("paint the barn");
  await stage.reaches(kind, "done");
});
