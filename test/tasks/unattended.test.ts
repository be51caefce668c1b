import { expect, test } from "vitest";
import { StreamJsonReader } from "../../src/agents/stream-json.ts";
import { unattendedMember } from "../../src/tasks/unattended.ts";

test("the narrowest mode that edits is chosen, unless the user has chosen", () => {
  const modes = { auto: ["--mode", "auto"], yolo: ["--anything"] };
  const kinds = [
    { name: "fine", modes: { ...modes, edit: ["--mode", "edit"] } },
    { name: "coarse", modes },
    { name: "plain" },
  ];
  const profiles = new Map([["bold", { agent: "fine", mode: "yolo" }]]);
  const catalog = {
    kinds: new Map(kinds.map((kind) => [kind.name, kind])),
    profiles,
    commands: new Map(),
    saved: new Map(),
  };
  const modeOf = (name, ...args) => unattendedMember(catalog, name, args).program.agent.mode;
  expect(["fine", "coarse", "plain", "fine-auto", "bold"].map((name) => modeOf(name))).toEqual([
    "edit",
    "auto",
    undefined,
    "auto",
    "yolo",
  ]);
  expect([modeOf("fine", "--anything"), modeOf("fine", "--mode=plan"), modeOf("fine", "--other")]).toEqual([
    undefined,
    undefined,
    "edit",
  ]);
});

test("JSON lines become the steps and the denials, however they are cut, and other output passes", () => {
  const call = { command: "npm test" };
  const events = [
    { type: "system", subtype: "init" },
    {
      type: "assistant",
      message: {
        content: [
          { type: "text", text: "Voilà" },
          { type: "tool_use", name: "Bash", input: call },
        ],
      },
    },
    { type: "user", message: { content: [{ type: "tool_result", is_error: true, content: "needs approval" }] } },
    { type: "user", message: { content: [{ type: "tool_result", content: "a whole file" }] } },
    {
      type: "result",
      is_error: true,
      result: "no credit",
      permission_denials: [{ tool_name: "Bash", tool_input: call }],
    },
  ];
  const bytes = Buffer.from(`warning {x}\n{not json\n${events.map((event) => JSON.stringify(event)).join("\n")}`);
  for (const size of [1, 7, bytes.length]) {
    let shown = "";
    const reader = new StreamJsonReader((text) => (shown += text));
    for (let at = 0; at < bytes.length; at += size) reader.write(bytes.subarray(at, at + size));
    reader.end();
    expect(shown).toBe(
      "warning {x}\n{not json\nVoilà\n> Bash npm test\n! needs approval\ndenied: Bash npm test\nerror: no credit\n",
    );
  }
});
