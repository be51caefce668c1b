import { afterEach, describe, expect, test, vi } from "vitest";
import { textWidth } from "../../src/terminal/width.ts";
import { frameOf, pane } from "./support.ts";

const base64 = (text) => Buffer.from(text).toString("base64");

afterEach(() => vi.useRealTimers());

describe("queries", () => {
  test.each([
    ["DA1", "\x1b[c", /^\x1b\[\?62;22;52c$/],
    ["DA2", "\x1b[>c", /^\x1b\[>0;\d+;0c$/],
    ["DSR", "\x1b[5n", /^\x1b\[0n$/],
    ["the cursor's position", "\r\nab\x1b[6n", /^\x1b\[2;3R$/],
    ["the cursor's position on a full line", `${"x".repeat(20)}\x1b[6n`, /^\x1b\[1;20R$/],
    ["DECRQM", "\x1b[?2026$p", /^\x1b\[\?2026;2\$y$/],
    ["DECRQM for graphemes", "\x1b[?2027$p", /^\x1b\[\?2027;3\$y$/],
    ["DECRQM for the wheel", "\x1b[?1007$p\x1b[?1007l\x1b[?1007$p", /^\x1b\[\?1007;1\$y\x1b\[\?1007;2\$y$/],
    ["kitty's notifications", "\x1b]99;i=a:p=?;\x1b\\", /^\x1b\]99;i=a:p=\?;o=always:p=title,body\x1b\\$/],
    ["DECRQSS", "\x1bP$qr\x1b\\", /^\x1bP1\$r1;5r\x1b\\$/],
    ["XTGETTCAP", "\x1bP+q544e\x1b\\", /^\x1bP0\+r\x1b\\$/],
    ["XTVERSION", "\x1b[>q", /^\x1bP>\|rimz \d[\w.-]+\x1b\\$/],
    ["the size", "\x1b[18t", /^\x1b\[8;5;20t$/],
    ["the background", "\x1b]11;?\x07", /^\x1b\]11;rgb:0000\/0000\/0000\x1b\\$/],
    ["the palette", "\x1b]4;196;?\x07", /^\x1b\]4;196;rgb:ffff\/0000\/0000\x1b\\$/],
    ["kitty flags", "\x1b[>1u\x1b[?u", /^\x1b\[\?1u$/],
    ["modifyOtherKeys", "\x1b[>4;2m\x1b[?4m", /^\x1b\[>4;2m$/],
    ["program status", "\x1b]7501;?\x1b\\", /^\x1b\]7501;\?:states=.*blocked.*\x1b\\$/],
  ])("%s is answered", (_, query, reply) => {
    expect(pane(query).replies()).toMatch(reply);
  });

  test("the default colours are the outer terminal's, once known", () => {
    const emulator = pane();
    emulator.setColors({ foreground: "rgb:1/2/3", background: "rgb:ff/ff/ff" });
    emulator.write("\x1b]10;?;?\x07");
    expect(emulator.replies()).toBe("\x1b]10;rgb:1/2/3\x1b\\\x1b]11;rgb:ff/ff/ff\x1b\\");
  });

  test("neither the clipboard nor the title can be read back", () => {
    expect(pane("\x1b]52;c;?\x07\x1b[21t\x1b[20t").events).toEqual([]);
  });
});

describe("events", () => {
  test.each([
    ["\x07", { type: "bell" }],
    ["\x1b]0;vim; é\x07", { type: "title", title: "vim; é" }],
    [`\x1b]52;c;${base64("a\n日本")}\x1b\\`, { type: "clipboard", selection: "c", text: "a\n日本" }],
    ["\x1b]52;p;YQ==\x07", { type: "clipboard", selection: "p", text: "a" }],
    ["\x1b]52;;YQ==\x07", { type: "clipboard", selection: "c", text: "a" }],
    ["\x1b]99;;Hello; world\x1b\\", { type: "notification", title: "Hello; world", body: "" }],
    [
      ["i=1:d=0;Bu", "i=2:d=0;other", "i=1:d=0;ild", `i=1:d=0:e=1:p=body;${base64("é\x1b")}`, "i=1:p=icon:e=1;AAAA"]
        .map((piece) => `\x1b]99;${piece}\x1b\\`)
        .join(""),
      { type: "notification", title: "Build", body: "é␛" },
    ],
    ["\x1b]9;Tests passed\x07", { type: "notification", title: "", body: "Tests passed" }],
    ["\x1b]777;notify;Build;done; at last\x07", { type: "notification", title: "Build", body: "done; at last" }],
  ])("%j raises one, even a byte at a time", (output, event) => {
    const emulator = pane();
    for (const byte of Buffer.from(output)) emulator.write(Uint8Array.of(byte));
    expect(emulator.events).toEqual([event]);
  });

  test("a progress bar, and the closing of a notification, raise none", () => {
    expect(pane("\x1b]9;4;1;50\x07\x1b]99;i=1:p=close;\x07\x1b]99;i=1:p=alive;\x07").events).toEqual([]);
  });

  test("a saved title comes back", () => {
    expect(pane("\x1b]2;shell\x07\x1b[22t\x1b]2;vim\x07\x1b[23t").title).toBe("shell");
  });
});

describe("program status", () => {
  const statuses = (...reports) =>
    pane(reports.map((report) => `\x1b]${report.includes(";") ? "" : "7501;"}${report}\x07`).join("")).events.map(
      ({ status }) => status,
    );

  test("a report is decoded, with its text made safe", () => {
    expect(statuses(`state=blocked:kind=permission:app=claude:progress=40:msg=${base64("Run \x1b[2J?")}`)).toEqual([
      { state: "blocked", kind: "permission", app: "claude", progress: 40, message: "Run ␛[2J?" },
    ]);
  });

  test("a subtask speaks for the pane only while it is blocked", () => {
    const seen = statuses(
      "state=working",
      "state=done:id=a",
      "state=blocked:id=b/1",
      "state=clear:id=b",
      "state=clear",
    );
    expect(seen.map((status) => status?.state)).toEqual(["working", "blocked", "working", undefined]);
  });

  test("an unknown state is ignored, and a shell's prompt ends work but not its result", () => {
    expect(statuses("state=dozing", "state=working", "133;A", "state=done", "133;A")).toEqual([
      { state: "working" },
      undefined,
      { state: "done" },
    ]);
  });
});

describe("modes", () => {
  const EVERYTHING =
    "\x1b[>1u\x1b[?1049;1;1003;1004;1006;2004;2026h\x1b[?25;1007l\x1b=\x1b[>9u\x1b[>4;2m\x1b[5 q\x1b[2;3r\x1b(0";

  test("follow the program", () => {
    const emulator = pane(`${EVERYTHING}\x1b[?2026l`);
    expect(emulator.cursor).toMatchObject({ visible: false, shape: 5 });
    expect(emulator.modes).toEqual({
      alternateScreen: true,
      alternateScroll: false,
      applicationCursor: true,
      bracketedPaste: true,
      focusEvents: true,
      mouse: "motion",
      mouseEncoding: "sgr",
      kittyFlags: 9,
      modifyOtherKeys: 2,
    });
  });

  test("each screen has its own stack of kitty flags", () => {
    const flagsAfter = (output) => pane(output).modes.kittyFlags;
    expect(flagsAfter("\x1b[>1u\x1b[>8u\x1b[<u")).toBe(1);
    expect(flagsAfter("\x1b[>1u\x1b[<9u\x1b[=4;2u")).toBe(4);
    expect(flagsAfter("\x1b[?1049h\x1b[>1u\x1b[?1049l")).toBe(0);
    expect(flagsAfter("\x1b[?1049h\x1b[>1u\x1b[?1049l\x1b[?1049h")).toBe(0);
  });

  test("a shell that takes over finds them all reset, and the earlier output still there", () => {
    const emulator = pane(`before\r\n\x1b]7501;state=working\x07${EVERYTHING}\x1b[31m\x1b]2;cut off`);
    emulator.resetModes();
    emulator.write("quiet$");
    const fresh = pane("before\r\nquiet$");
    expect([emulator.modes, emulator.cursor, frameOf(emulator).grid]).toEqual([
      fresh.modes,
      fresh.cursor,
      frameOf(fresh).grid,
    ]);
    expect(emulator.events.at(-1)).toEqual({ type: "status", status: undefined });
  });

  test("a full reset resets them too", () => {
    const emulator = pane(`${EVERYTHING}\x1bc`);
    expect([emulator.modes, emulator.cursor, emulator.synchronizing]).toEqual([pane().modes, pane().cursor, false]);
  });
});

describe("synchronized output", () => {
  test("shows the last complete screen until the update ends", () => {
    const emulator = pane("old\x1b[?2026h\r\x1b[Khalf");
    expect([frameOf(emulator).lines()[0], emulator.cursor.x]).toEqual(["old", 3]);
    emulator.write(" done\x1b[?2026l\x1b[?2026h\x1b[2J");
    expect(frameOf(emulator).lines()[0]).toBe("half done");
    expect(emulator.events).toEqual([{ type: "redraw" }]);
  });

  test("gives up on an update that never ends", () => {
    vi.useFakeTimers();
    const emulator = pane("\x1b[?2026hstuck");
    vi.runAllTimers();
    expect(frameOf(emulator).lines()[0]).toBe("stuck");
    expect(emulator.events).toEqual([{ type: "redraw" }]);
  });
});

test("a mark joins its letter across a change of colour or a split read, and is dropped without one", () => {
  const emulator = pane("\u0301e\x1b[31m\u0301日");
  emulator.write("\u3099x");
  expect(emulator.cells(0).slice(0, 5)).toEqual(["e\u0301", "日\u3099", "", "x", " "]);
});

test("every emoji fills two cells, in a pane and in rimz's own text", () => {
  const characters = Array.from({ length: 0x20000 }, (_, code) => String.fromCodePoint(code));
  const emoji = characters.filter((text) => /(?!\p{Emoji_Component})\p{Emoji_Presentation}/u.test(text));
  const emulator = pane();
  const widthsOf = (text) => {
    emulator.write(`\r${text}`);
    return [emulator.cursor.x, textWidth(text)].join();
  };
  expect([...emoji, "\u{1faef}", "🫱🏽‍🫲🏿", "🐦‍🔥", "🇳🇴"].filter((text) => widthsOf(text) !== "2,2")).toEqual([]);
  expect(["🛠", "❤", "☰"].map(widthsOf)).toEqual(["1,1", "1,1", "1,1"]);
});
