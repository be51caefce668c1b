import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { InputDecoder } from "../../../src/terminal/input/decoder.ts";
import { seeded } from "../../support/seeded.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function listen() {
  const events = [];
  const decoder = new InputDecoder((event) => events.push(event));
  return { events, write: (input) => decoder.write(Buffer.from(input)) };
}

function decode(...reads) {
  const { events, write } = listen();
  for (const read of reads) write(read);
  vi.runAllTimers();
  return events;
}

const bytewise = (input) => [...Buffer.from(input)].map((byte) => [byte]);
const namesOf = (events) => events.map((event) => event.name ?? event.phase).join(" ");

// oxfmt-ignore
test.each([
  ["d D ? é 日 😀", "dD?é日😀"],
  ["ctrl+space ctrl+a ctrl+j ctrl+] tab enter backspace space", "\0\x01\n\x1d\t\r\x7f "],
  ["alt+x alt+X alt+enter ctrl+alt+c alt+é alt+] a", "\x1bx\x1bX\x1b\r\x1b\x03\x1bé\x1b]a"],
  ["up up home home end f1 f5 delete shift+tab", "\x1b[A\x1bOA\x1b[1~\x1b[H\x1bOF\x1bOP\x1b[15~\x1b[3~\x1b[Z"],
  ["ctrl+left ctrl+alt+shift+pageup", "\x1b[1;5D\x1b[5;8~"],
  ["ctrl+space shift+enter escape ctrl+shift+a alt+?", "\x1b[32;5u\x1b[13;2u\x1b[27u\x1b[97:65;6u\x1b[47:63;4u"],
  ["ctrl+c ctrl+c enter", "\x1b[99;69u\x1b[1089::99;5u\x1b[99;5:3u\x1b[57414u\x1b[57441u"],
  ["ctrl+space shift+enter D ? ctrl+shift+a", "\x1b[27;5;32~\x1b[27;2;13~\x1b[27;2;68~\x1b[27;2;63~\x1b[27;6;65~"],
  ["escape up", "\x1b\x1b[A"],
  ["escape ctrl+space", "\x1b\0"],
  ["escape", "\x1b"],
  ["alt+[", "\x1b["],
  ["unknown", "\x1b[25~"],
  ["a", "\x1b[?62;22c\x1bP>|term 1\x1b\\\x1b[?1u\x1b]52;c;eA==\x07a"],
])("%s, whole or a byte at a time", (names, input) => {
  expect(namesOf(decode(input))).toBe(names);
  expect(decode(...bytewise(input))).toEqual(decode(input));
});

test("a lone Escape waits only a moment, and half a sequence much longer", () => {
  const { events, write } = listen();
  write("\x1b");
  vi.advanceTimersByTime(25);
  expect(namesOf(events)).toBe("escape");
  write("\x1b[1;");
  vi.advanceTimersByTime(500);
  write("5A");
  expect(namesOf(events)).toBe("escape ctrl+up");
});

test.each([
  ["\x1b[<0;300;2M", { type: "mouse", action: "press", button: "left", x: 299, y: 1 }],
  ["\x1b[<18;1;1m", { action: "release", button: "right", ctrl: true, shift: false }],
  ["\x1b[<32;1;1M", { action: "drag", button: "left" }],
  ["\x1b[<35;1;1M", { action: "move", button: "none" }],
  ["\x1b[<65;1;1M", { action: "wheel", button: "down" }],
  ["\x1b[M *+", { action: "press", button: "left", x: 9, y: 10 }],
  ["\x1b[O", { type: "focus", focused: false }],
  ["\x1b]11;rgb:ffff/eeee/dddd\x1b\\", { type: "color", slot: "background", value: "rgb:ffff/eeee/dddd" }],
])("%j is one event", (input, event) => {
  expect(decode(...bytewise(input))).toMatchObject([event]);
});

describe("a paste", () => {
  test("arrives byte for byte however it is split, with no key seen inside", () => {
    const piece = fc.oneof(fc.uint8Array(), fc.constantFrom("\0d", "\x1b", "\x1b[201", "\x1b[200~", "\x1b[A"));
    const content = fc.array(piece).map((pieces) => Buffer.concat(pieces.map((each) => Buffer.from(each))));
    fc.assert(
      fc.property(content, fc.integer({ min: 1, max: 9 }), (pasted, size) => {
        fc.pre(!pasted.includes("\x1b[201~"));
        const input = Buffer.concat([Buffer.from("\x1b[200~"), pasted, Buffer.from("\x1b[201~x")]);
        const reads = Array.from({ length: Math.ceil(input.length / size) }, (_, n) =>
          input.subarray(n * size, (n + 1) * size),
        );
        const events = decode(...reads);
        expect(namesOf(events)).toMatch(/^start (data )*end x$/);
        expect(Buffer.concat(events.slice(0, -1).map(({ bytes }) => bytes))).toEqual(pasted);
      }),
      seeded(4, 300),
    );
  });

  test("survives a stall, but one whose end was lost does not trap the keyboard", () => {
    const { events, write } = listen();
    write("\x1b[200~one");
    vi.advanceTimersByTime(60_000);
    write("the rest of it, after the network came back");
    vi.advanceTimersByTime(60_000);
    write("\0");
    expect(namesOf(events)).toBe("start data data end ctrl+space");
  });
});

test("random bytes and endless sequences leave the next key readable", () => {
  const endless = fc.constantFrom("\x1b[", "\x1b]1", "\x1bP1").map((opener) => opener + "1".repeat(5000));
  fc.assert(
    fc.property(fc.array(fc.oneof({ arbitrary: fc.uint8Array(), weight: 20 }, endless)), (reads) => {
      const { events, write } = listen();
      for (const read of reads) write(read);
      vi.runAllTimers();
      write("\0");
      expect(events.at(-1).name).toBe("ctrl+space");
    }),
    seeded(4),
  );
});
