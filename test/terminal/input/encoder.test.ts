import { expect, test } from "vitest";
import { InputDecoder } from "../../../src/terminal/input/decoder.ts";
import { encodeInput, encodePaste } from "../../../src/terminal/input/encoder.ts";
import { pane } from "../support.ts";

/** What a program that has printed `request` reads when the outer terminal sends `input`. */
function relay(request, input) {
  const { modes } = pane(request);
  const read = [];
  new InputDecoder((event) => read.push(Buffer.from(encodeInput(event, modes)))).write(Buffer.from(input, "latin1"));
  return Buffer.concat(read).toString("latin1");
}

test("every byte, and every byte after Escape, reaches a plain program unchanged", () => {
  const bytes = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte));
  for (const input of [...bytes, ...bytes.map((byte) => `\x1b${byte}`)].map((start) => `${start}\r`))
    expect(relay("", input)).toBe(input);
  const text = Buffer.from("İıẞßǅΣς😀e\u0301").toString("latin1");
  expect(relay("", text)).toBe(text);
});

const REQUESTS = ["", "\x1b[>4;1m", "\x1b[>4;2m", "\x1b[>1u"];

// oxfmt-ignore
test.each([
  // The key, as the outer terminal sends it; then for a plain program, modifyOtherKeys 1 and 2, and kitty.
  ["shift+enter", "\x1b[13;2u", "\r", "\x1b[27;2;13~", "\x1b[27;2;13~", "\x1b[13;2u"],
  ["shift+enter", "\x1b[27;2;13~", "\r", "\x1b[27;2;13~", "\x1b[27;2;13~", "\x1b[13;2u"],
  ["enter", "\r", "\r", "\r", "\r", "\r"],
  ["escape", "\x1b[27u", "\x1b", "\x1b", "\x1b", "\x1b[27u"],
  ["ctrl+c", "\x1b[99;5u", "\x03", "\x03", "\x1b[27;5;99~", "\x1b[99;5u"],
  ["ctrl+c", "\x03", "\x03", "\x03", "\x1b[27;5;99~", "\x1b[99;5u"],
  ["ctrl+/", "\x1b[47;5u", "\x1f", "\x1f", "\x1b[27;5;47~", "\x1b[47;5u"],
  ["ctrl+,", "\x1b[44;5u", ",", "\x1b[27;5;44~", "\x1b[27;5;44~", "\x1b[44;5u"],
  ["alt+>", "\x1b[46:62;4u", "\x1b>", "\x1b>", "\x1b[27;4;62~", "\x1b[46;4u"],
  ["escape and a colon, in one read", "\x1b:", "\x1b:", "\x1b:", "\x1b:", "\x1b:"],
  ["A", "\x1b[27;2;65~", "A", "A", "A", "A"],
  ["shift+tab", "\x1b[9;2u", "\x1b[Z", "\x1b[Z", "\x1b[Z", "\x1b[9;2u"],
  ["f3", "\x1b[13~", "\x1bOR", "\x1bOR", "\x1bOR", "\x1b[13~"],
  ["ctrl+right", "\x1b[1;5C", "\x1b[1;5C", "\x1b[1;5C", "\x1b[1;5C", "\x1b[1;5C"],
])("%s (%j) takes the form that the program asked for", (_, input, ...forms) => {
  expect(REQUESTS.map((request) => relay(request, input))).toEqual(forms);
});

test.each([
  ["application cursor keys", "\x1b[?1h", "\x1b[A\x1b[1~", "\x1bOA\x1bOH"],
  ["kitty's every key, with its shifted form and text", "\x1b[>29u", "A\r", "\x1b[97:65;2;65u\x1b[13u"],
  ["focus, unasked", "", "\x1b[I", ""],
  ["focus", "\x1b[?1004h", "\x1b[I\x1b[O", "\x1b[I\x1b[O"],
  ["a paste, unasked", "", "\x1b[200~a\x1b[201~", "a"],
  ["a paste", "\x1b[?2004h", "\x1b[200~a\x1b[201~", "\x1b[200~a\x1b[201~"],
  ["the mouse, unasked", "", "\x1b[<0;3;4M\x1b[<64;3;4M", ""],
  ["clicks but not drags", "\x1b[?1000;1006h", "\x1b[<4;3;4M\x1b[<32;4;4M\x1b[<0;4;4m", "\x1b[<4;3;4M\x1b[<0;4;4m"],
  ["drags but not motion", "\x1b[?1002;1006h", "\x1b[<32;4;4M\x1b[<35;5;4M", "\x1b[<32;4;4M"],
  ["all motion", "\x1b[?1003;1006h", "\x1b[<35;5;4M", "\x1b[<35;5;4M"],
  ["legacy mouse reports", "\x1b[?1000h", "\x1b[<0;200;1M\x1b[<0;300;1m", "\x1b[M \xe8!\x1b[M#\xff!"],
  ["the wheel without alternate scroll", "\x1b[?1049h\x1b[?1007l", "\x1b[<65;1;1M", ""],
  ["Ctrl with a Cyrillic letter", "", "\x1b[27;5;1089~", "\x03"],
  ["the wheel in a pager", "\x1b[?1049;1h", "\x1b[<65;1;1M", "\x1bOB\x1bOB\x1bOB"],
])("%s", (_, request, input, expected) => {
  expect(relay(request, input)).toBe(expected);
});

test("pasted text cannot end its own brackets", () => {
  expect(encodePaste("a\n\x1b\x1b[201~b", pane("\x1b[?2004h").modes)).toBe("\x1b[200~a\n[201~b\x1b[201~");
});
