import { plural, printable } from "../../base/text.ts";
import { withRoot } from "../advice.ts";
import { command } from "../command.ts";
import { examine } from "../doctor/examine.ts";
import type { Finding } from "../doctor/finding.ts";
import { paint, printableLines } from "../output.ts";

const MARKS = { ok: paint.green("✓"), note: paint.dim("·"), warning: paint.yellow("!"), failure: paint.red("✗") };

export default command({
  summary: "Check this machine and repository, and say how to fix what is wrong; it changes nothing",
  flags: { strict: { describe: "Fail on warnings too" } },
  examples: [["rimz doctor --strict && rimz teams forge -w", "Launch only if nothing needs attention"]],
  async run({ flags, reporter }) {
    const failing = flags.strict ? ["failure", "warning"] : ["failure"];
    const checks = (await examine(reporter)).map((finding) => ({ ...finding, ok: !failing.includes(finding.level) }));
    const ok = checks.every((check) => check.ok);
    return { data: { ok, checks }, text: withRoot(describe(checks)), exitCode: ok ? 0 : 1 };
  },
});

function describe(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ name }) => name.length));
  const indent = `\n${" ".repeat(width + 4)}`;
  const rows = findings.map(({ name, level, detail, fix }) => {
    const lines = [
      printableLines(detail),
      ...(fix && level !== "note" ? [`${paint.cyan("fix:")} ${printableLines(fix)}`] : []),
    ];
    return `${MARKS[level]} ${printable(name).padEnd(width)}  ${lines.join("\n").replaceAll("\n", indent)}`;
  });
  const counts = ["failure", "warning"].flatMap((wanted) => {
    const count = findings.filter(({ level }) => level === wanted).length;
    return count > 0 ? plural(count, wanted) : [];
  });
  return [...rows, "", counts.join(", ") || "all is well"].join("\n");
}
