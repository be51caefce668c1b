import { loadCatalog, requireSaved } from "../../../agents/catalog.ts";
import { type Member, resolveLayout, wishedHandle } from "../../../agents/resolved-layout.ts";
import { shortPath } from "../../../base/paths.ts";
import { listPanes } from "../../../room/client.ts";
import { command } from "../../command.ts";
import { agentRows, agentTable } from "../../launch/agent-table.ts";
import { receipt } from "../../output.ts";
import { table } from "../../table.ts";

export default command({
  summary: "Show a team's roles, and its running members",
  args: { team: { describe: "A team's name", complete: "team" } },
  examples: [["rimz teams show forge", "Who plays each role"]],
  async run({ args, reporter, config }) {
    const catalog = await loadCatalog(await config(), reporter);
    const {
      name,
      description = null,
      source,
      "scratch-files": scratchFiles,
      ...saved
    } = requireSaved(catalog, args.team);
    const { members, lead } = resolveLayout(catalog, name);
    const roles = members.map(describeRole);
    const layout = saved.layout ?? roles.map(({ role }) => role).join(",");
    const leader = lead ? wishedHandle(lead) : null;
    const running = agentRows(await listPanes()).filter(({ team }) => team === name);

    const facts = receipt(description ? `${name}: ${description}` : name, [
      ["layout", layout],
      ["leader", leader],
      ["scratch", scratchFiles.join(" ")],
      ["source", shortPath(source)],
    ]);
    const memberTable = table(
      ["ROLE", "RUNS", "MODEL", "MODE"],
      roles.map(({ role, runs, model, mode }) => [role, runs, model ?? "-", mode ?? "-"]),
    );
    return {
      data: { name, description, layout, leader, scratchFiles, source, roles, running },
      text: [facts, memberTable, ...(running.length > 0 ? [agentTable(running)] : [])].join("\n\n"),
    };
  },
});

function describeRole(member: Member) {
  const agent = member.program.type === "agent" ? member.program.agent : undefined;
  return {
    role: wishedHandle(member),
    runs: agent?.kind.name ?? member.name,
    model: agent?.model ?? null,
    mode: agent?.mode ?? null,
    instructions: agent?.instructions ?? [],
  };
}
