// A world in which some of the stand-ins give way to real CLIs, which talk to a mock model.
import { rmSync, symlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { dial } from "../room/support.ts";
import { expect, test as worldTest } from "../support/test.ts";
import { CLIS } from "./clis.ts";
import { MockModel } from "./mock-model.ts";

const { AGENTS = "", AGENTS_BIN } = process.env;

class Stage {
  model = new MockModel();
  #room;

  constructor(world) {
    this.world = world;
  }

  /** Without `isSignedIn`, their homes stay empty. */
  cast(kinds, { isSignedIn = true } = {}) {
    const { world, model } = this;
    for (const kind of kinds) {
      const cli = CLIS[kind];
      if (!AGENTS.split(",").includes(kind)) world.skip(`${kind} is not among AGENTS`);
      if (parseInt(process.versions.node) < cli.node) world.skip(`${kind} needs Node ${cli.node}`);
      rmSync(join(world.root, "bin", kind), { force: true });
      symlinkSync(join(AGENTS_BIN, kind), join(world.root, "bin", kind));
      Object.assign(world.env, cli.env(model.url));
      if (isSignedIn) this.signIn(kind);
    }
  }

  signIn(kind) {
    for (const [path, text] of Object.entries(CLIS[kind].files(this.model.url, this.world.repo)))
      this.world.write(join("home", path), text);
  }

  /** Polling through commands would take the processors from the CLIs. */
  room() {
    return (this.#room ??= dial(this.world));
  }

  async press(handle, text) {
    await (await this.room()).request("pane.send", { address: `@${handle}`, text });
  }

  async status(handle) {
    return (await (await this.room()).pane(`@${handle}`)).status;
  }

  reaches(handle, status) {
    return expect.poll(() => this.status(handle)).toMatch(status);
  }

  async screen(handle) {
    return (await (await this.room()).request("pane.capture", { address: `@${handle}` })).text;
  }

  shows(handle, text) {
    return expect.poll(() => this.screen(handle)).toMatch(text);
  }

  /** Types a line as the user would, and presses Enter. */
  enter(handle, line = "") {
    return this.world.json("pane", "send", `@${handle}`, line, "--enter");
  }

  /** Waits until the model has been told this, and returns the whole request. */
  async hears(words) {
    await expect.poll(() => Boolean(this.model.heard(words)), { message: `the model heard "${words}"` }).toBe(true);
    return this.model.heard(words).raw;
  }

  /** Sends a message, waits for the end of its turn, and returns the request that it led to. */
  async turn(handle, words) {
    await this.world.json("message", `@${handle}`, words);
    const request = await this.hears(words);
    await this.reaches(handle, /done|idle/);
    return request;
  }

  /** A function that lists the statuses which the room has announced for a handle from now on. */
  followStatuses() {
    let output = "";
    this.world.rimz("events").stdout.on("data", (chunk) => (output += chunk));
    const events = () =>
      output
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    return (handle) =>
      events()
        .filter((event) => event.type === "pane.status" && event.handle === handle)
        .map(({ status }) => status)
        .filter((status, index, all) => status !== all[index - 1]);
  }
}

export { describe, expect } from "../support/test.ts";

export const test = worldTest.extend({
  stage: async ({ world, task }, use) => {
    const isCutOff = Object.keys(networkInterfaces()).join() === "lo";
    if (!AGENTS_BIN || !isCutOff) throw new Error("these start real agents: run them with `npm run test:agents`");
    const stage = new Stage(world);
    await stage.model.listen();
    await use(stage);
    if (task.result?.state === "fail")
      for (const { handle, status, reason } of (await world.json("pane", "list")).panes)
        console.log(`@${handle} is ${status} (${reason}):\n${(await stage.screen(handle)).replace(/\s*\n/g, "\n")}`);
    stage.model.close();
  },
});
