import { expect, onTestFinished, test, vi } from "vitest";
import { AgentInput } from "../../src/room/input/agent-input.ts";
import { PasteWatch } from "../../src/room/messages/paste-watch.ts";
import { Emulator } from "../../src/terminal/emulator.ts";

test.for([
  ["after it was seen", "> run the tests"],
  ["before a slow agent has drawn it", "> "],
])("a paste under a dialog is not given up until the input is back: %s", async ([, first]) => {
  let time = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => time);
  onTestFinished(() => clock.mockRestore());
  const emulator = new Emulator({ cols: 40, rows: 5 });
  const draw = (text) => emulator.write(Buffer.from(`\x1b[?2004h\x1b[H\x1b[2J${text}`));
  const input = new AgentInput(emulator, true);
  draw("> ");
  const watch = new PasteWatch({ emulator }, input, { before: input.look(), text: "run the tests" });
  const settlesOn = (screen) => {
    draw(screen);
    watch.look(false);
    time += 5000;
    return watch.look(false);
  };
  settlesOn(first);
  expect(settlesOn("Let it run?\r\n  Sure   Never\r\n")).toMatchObject({ state: "missing", hold: { blocks: true } });
  expect(settlesOn("> ")).toEqual({ state: "gone" });
});
