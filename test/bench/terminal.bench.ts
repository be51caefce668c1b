// rimz beside tmux, and zellij when it is on PATH, end to end through an attached client. Needs Linux.
// Name parts to run only those: tsx test/bench/terminal.bench.ts flood echo capture memory
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { median, race, report } from "./measure.ts";
import { MULTIPLEXERS, Session } from "./terminal/multiplexers.ts";

const FLOOD_BYTES = 30_000_000;
const FLOOD_ROUNDS = 7;
const ECHO_ROUNDS = 5;
const KEYS_PER_ROUND = 50;
const IDLE_MS = 5000;
const READY = "¤";

const WORDS = "compiling src module warning unused import finished test passed running 1284 0.37s target".split(" ");
const CJK_WORDS = "编译 模块 警告 未使用 テスト 成功しました 実行中 파일을 저장했습니다 完成".split(" ");

/** Lines of 60 to 100 columns, which differ from their neighbours so that no screen repeats. */
const LINES = {
  plain: (line) => wordsOf(line, WORDS, 11).join(" "),
  coloured: (line) =>
    wordsOf(line, WORDS, 11)
      .map(
        (word, place) => `\x1b[${place % 2 ? `38;5;${(line + place) % 256}` : `1;3${1 + (place % 6)}`}m${word}\x1b[0m`,
      )
      .join(" "),
  CJK: (line) => wordsOf(line, CJK_WORDS, 10).join(" "),
};

const folder = mkdtempSync(join(tmpdir(), "rimz-bench-"));
const hasZellij = !(await execa("zellij", ["--version"], { reject: false })).failed;
const names = Object.keys(MULTIPLEXERS).filter((name) => name !== "zellij" || hasZellij);
const parts = { flood, echo, capture, memory };

if (!hasZellij) console.log("zellij is not on PATH, and is left out");
for (const [kind, lineOf] of Object.entries(LINES)) {
  const block = Array.from({ length: 10_000 }, (_, line) => `${lineOf(line)}\n`).join("");
  writeFileSync(join(folder, kind), block.repeat(Math.round(FLOOD_BYTES / Buffer.byteLength(block))));
}
try {
  for (const part of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) await parts[part]();
} finally {
  rmSync(folder, { recursive: true });
}

/** The time from asking for a file until the character printed after it is drawn. */
async function flood() {
  const printer = `stty -echo; echo ${READY}; while read -r kind sign; do cat "${folder}/$kind"; echo "$sign"; done`;
  for (const [kind, atMost] of Object.entries({ plain: 1, coloured: 0.6, CJK: 0.6 })) {
    const times = await inTurns(FLOOD_ROUNDS, { programs: { printer }, tabs: [["printer"]] }, async (session) => [
      await session.time(`${kind} §\r`, "§"),
    ]);
    compare(`30 MB flood, ${kind}`, times, atMost);
  }
}

async function echo() {
  const programs = {
    typist: `stty -icanon -echo; echo ${READY}; exec cat`,
    "short-lines": "exec seq 9999999999",
    "long-lines": `while cat "${folder}/plain"; do :; done`,
  };
  const typeKeys = async (session) => {
    const times = [];
    for (let index = 0; index < KEYS_PER_ROUND; index++) {
      // A different letter each time, so that a redraw of an earlier one is not taken for the echo.
      const letter = String.fromCharCode(0x410 + index);
      await delay(25 + ((index * 7) % 17));
      times.push(await session.time(letter, letter));
    }
    return times;
  };
  compare("median key echo, idle", await inTurns(ECHO_ROUNDS, { programs, tabs: [["typist"]] }, typeKeys), 1.7);
  for (const flooder of ["short-lines", "long-lines"]) {
    const tabs = [["typist", flooder, flooder, flooder, flooder]];
    const times = await inTurns(ECHO_ROUNDS, { programs, tabs }, typeKeys);
    compare(`median key echo beside four floods, ${flooder.replace("-", " ")}`, times, 0.6);
  }
}

/** The whole command, on as much scrollback as rimz keeps: 2,000 lines of 5,000 columns. */
async function capture() {
  const line = (number) => `${wordsOf(number, WORDS, 1300).join(" ").slice(0, 5000)}\n`;
  writeFileSync(join(folder, "long"), Array.from({ length: 2000 }, (_, number) => line(number)).join(""));
  const setup = { programs: { printer: `cat "${folder}/long"; echo ${READY}; exec sleep 3600` }, tabs: [["printer"]] };
  const commands = {
    rimz: "rimz pane capture @p0-0 --scrollback",
    tmux: "tmux -S $ROOT/tmux capture-pane -p -J -S -",
  };
  const sessions = {};
  try {
    // tmux counts rows, where rimz counts lines.
    for (const name of Object.keys(commands))
      sessions[name] = await Session.open(name, { ...setup, historyRows: 60_000, readySign: READY });
    const take = (name) => async () => {
      const bytes = Number(await sessions[name].world.sh(`${commands[name]} | wc -c`));
      if (bytes < 9_900_000) throw new Error(`${name} gave only ${bytes} bytes`);
    };
    compare("capture of 10 MB in long lines", await race({ rimz: take("rimz"), tmux: take("tmux") }));
  } finally {
    for (const session of Object.values(sessions)) await session.close();
  }
}

/** Each pane ends by waiting for its terminal to answer a query, so all its lines are known to have been taken in. */
async function memory() {
  const filler = `head -n 10050 "${folder}/plain"; stty -icanon -echo; printf '\\033[6n'; head -c 1 > /dev/null
    echo >> "$ROOT/filled"; echo ${READY}; exec sleep 3600`;
  const tabs = Array.from({ length: 50 }, () => ["filler"]);
  const megabytes = await inTurns(1, { programs: { filler }, tabs }, async (session, name) => {
    while (session.world.read("filled")?.length !== tabs.length) await delay(100);
    await delay(2000);
    const used = session.memory();
    const [cpu, bytes] = [session.cpuTime(), session.bytesDrawn];
    await delay(IDLE_MS);
    const drawn = session.bytesDrawn - bytes;
    console.log(`${name}, 50 panes idle for ${IDLE_MS} ms: ${session.cpuTime() - cpu} ms of CPU, ${drawn} bytes drawn`);
    if (name === "rimz" && drawn > 0) process.exitCode = 1;
    return [used];
  });
  compare("memory, 50 panes of 10,000 lines", megabytes, 1, "MB");
}

/** The median of each contestant's samples. Each turn has a fresh session, and the machine to itself. */
async function inTurns(rounds, setup, sample) {
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names) {
      const session = await Session.open(name, { ...setup, readySign: READY });
      try {
        await delay(500);
        samples[name].push(...(await sample(session, name)));
      } finally {
        await session.close();
      }
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(samples[name])]));
}

function compare(work, { rimz, tmux, zellij }, atMost, unit = "ms") {
  report(work, { ours: rimz, theirs: tmux, against: "tmux", atMost, unit });
  if (zellij) report(work, { ours: rimz, theirs: zellij, against: "zellij", unit });
}

function wordsOf(line, words, count) {
  return [line, ...Array.from({ length: count }, (_, place) => words[(line * (place + 3) + place) % words.length])];
}
