// What each patch that exists only for speed is worth. One that saves less than a tenth should go.
import xterm from "@xterm/headless";
import { History } from "../../src/terminal/scrollback/history.ts";
import { coreOf } from "../../src/terminal/xterm/internals.ts";
import { takeOverPrinting } from "../../src/terminal/xterm/print.ts";
import { takeOverScrolling } from "../../src/terminal/xterm/scrolling.ts";
import { takeShortcuts } from "../../src/terminal/xterm/shortcut.ts";
import { unicode } from "../../src/terminal/xterm/unicode.ts";
import { race, report } from "./measure.ts";

const line = (number) => `\x1b[32m${number}\x1b[m ${"compiling \x1b[1mmodule\x1b[m test passed ".repeat(3)}\r\n`;
const output = Buffer.from(Array.from({ length: 60_000 }, (_, number) => line(number)).join(""));

const parseWith = (patches) => () => {
  const terminal = new xterm.Terminal({ cols: 200, rows: 50, scrollback: 0, allowProposedApi: true });
  terminal.unicode.register(unicode);
  terminal.unicode.activeVersion = unicode.version;
  const core = coreOf(terminal);
  takeOverScrolling(core, new History(10_000));
  for (const patch of patches) patch(core);
  for (let at = 0; at < output.length; at += 4096) core._inputHandler.parse(output.subarray(at, at + 4096));
};

const { neither, printing, both } = await race(
  {
    neither: parseWith([]),
    printing: parseWith([takeOverPrinting]),
    both: parseWith([takeOverPrinting, takeShortcuts]),
  },
  { rounds: 9 },
);
report("coloured output with print.ts", { ours: printing, theirs: neither, against: "without", atMost: 0.9 });
report("and with shortcut.ts", { ours: both, theirs: printing, against: "without", atMost: 0.9 });
