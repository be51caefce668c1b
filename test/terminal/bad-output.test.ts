import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../support/seeded.ts";
import { frameOf, pane, programOutput } from "./support.ts";

const MB = 1024 * 1024;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

function memoryInUse() {
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function expectStillWorking(emulator) {
  emulator.resetModes();
  emulator.resize(20, 5);
  emulator.write("\r\n\x1b[Jstill here");
  expect(frameOf(emulator).lines()).toContain("still here");
}

test.each([
  ["a 100 MB line", "", () => "x", 100],
  ["an endless OSC", "\x1b]2;", () => "x", 8],
  ["an endless clipboard write", "\x1b]52;c;", () => "eHh4", 8],
  ["an endless DCS", "\x1bP$q", () => "x", 8],
  ["an endless APC", "\x1b_", () => "x", 8],
  ["endless parameters", "\x1b[", () => "1;", 8],
  ["endless combining marks", "e", () => "\u0301", 8],
  ["an endless emoji", "👩", () => "\u200d👩", 8],
  ["endless links in one cell", "", (n) => `\x1b]8;id=${n};https://example.com/${n}\x07x\r`, 8],
  ["a long link on every cell", "", (n) => `\x1b]8;;https://example.com/${`${n}`.padEnd(500)}\x07x`, 8],
  ["endless saved titles", "", () => `\x1b]2;${"t".repeat(4000)}\x07\x1b[22t\x1b[>1u`, 8],
])("%s takes bounded memory", (_, opening, unitOf, megabytes) => {
  const emulator = pane(opening, { cols: 80, rows: 10, scrollback: 1000 });
  const units = Math.ceil(MB / Buffer.byteLength(unitOf(0)));
  const chunk = Buffer.from(Array.from({ length: units }, (_, n) => unitOf(n)).join(""));
  const before = memoryInUse();
  for (let sent = 0; sent < megabytes * MB; sent += chunk.length) emulator.write(chunk);
  emulator.events.length = 0;
  expect(memoryInUse() - before).toBeLessThan(4 * MB);
  expectStillWorking(emulator);
});

test("the largest counts finish", () => {
  const emulator = pane(
    "@ABCDILMPSTXZb"
      .split("")
      .map((final) => `x\x1b[2147483647${final}`)
      .join(""),
  );
  expect(emulator.screenLine).toBeLessThan(1000);
  expectStillWorking(emulator);
});

test("random bytes and sequences, at any size, leave a pane working", () => {
  const sequence = fc
    .tuple(
      fc.constantFrom("[", "[?", "[>", "[=", "[<", "]", "P", "#", "(", ""),
      fc.array(fc.oneof(fc.nat(9), fc.constantFrom(47, 52, 1047, 1049, 2026, 7501), fc.nat()), { maxLength: 3 }),
      fc.constantFrom("", "", "", " ", "$", "'", '"', "!"),
      fc.integer({ min: 0x30, max: 0x7e }),
    )
    .map(
      ([opener, numbers, middle, final]) => `\x1b${opener}${numbers.join(";")}${middle}${String.fromCharCode(final)}`,
    );
  const output = fc.oneof(
    fc.uint8Array({ size: "medium" }),
    programOutput,
    fc.array(sequence).map((all) => all.join("")),
  );
  const size = fc.integer({ min: 0, max: 12 });
  fc.assert(
    fc.property(fc.array(fc.tuple(output, size, size), { maxLength: 20, size: "max" }), (steps) => {
      const emulator = pane("", { scrollback: 20 });
      for (const [bytes, cols, rows] of steps) {
        emulator.write(bytes);
        emulator.resize(cols, rows);
        frameOf(emulator, emulator.firstLine);
      }
      expectStillWorking(emulator);
      emulator.dispose();
    }),
    seeded(4, 300),
  );
});
