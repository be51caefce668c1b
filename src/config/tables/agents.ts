import * as v from "valibot";
import { setting, Text } from "../setting.ts";

export const MODES = ["auto", "edit", "ask", "plan", "yolo"] as const;
export type Mode = (typeof MODES)[number];

const Name = v.pipe(v.string(), v.regex(/^[\p{L}\p{M}\p{N}._-]+$/u, "expected a name of letters, digits and ._-"));
const Argument = v.pipe(v.string(), v.excludes("\0", "expected text without a NUL character"));
const Arguments = v.array(Argument, "expected a list of arguments");
const Words = v.union([Arguments, Argument], "expected a list of arguments, or one string of them");
const Names = v.array(Text, "expected a list");
const Variables = v.record(
  v.pipe(v.string(), v.regex(/^[^=\0]+$/, "expected the name of a variable")),
  v.pipe(v.union([Argument, v.number(), v.boolean()]), v.transform(String)),
);
const Pattern = v.pipe(v.string(), v.check(isRegExp, "expected a regular expression"));
export const StatusTitles = v.object({
  working: { ...Pattern, description: "Matches the title during a turn." },
  blocked: setting(Pattern, undefined, "Matches the title while it asks a question."),
});

/** A key with no default, so that a table which leaves it out inherits it. */
const key = <S extends v.GenericSchema>(schema: S, description: string) => setting(schema, undefined, description);

export const KindSchema = v.object({
  command: key(Words, "The program, and any arguments that it always takes. By default the kind's name."),
  prompt: key(
    v.union([Arguments, v.literal("typed")], 'expected a list of arguments, or "typed"'),
    'The last arguments, holding {prompt}; by default just that. "typed" sends it as a message instead.',
  ),
  model: key(Arguments, "The arguments that choose a model, holding {model}."),
  modes: key(
    v.object({
      auto: key(Arguments, "Work without asking, within the agent's own safeguards."),
      edit: key(Arguments, "Edit files without asking, and ask before anything else."),
      ask: key(Arguments, "Ask before acting."),
      plan: key(Arguments, "Read and plan, and change nothing."),
      yolo: key(Arguments, "No questions and no safeguards."),
    }),
    "The arguments of each permission mode.",
  ),
  headless: key(Arguments, "The first arguments of a run that prints its answer and exits."),
  "stream-json": key(Arguments, "Added in a task or a swarm, to make it print its steps as Claude Code's JSON lines."),
  "headless-prompt": key(Arguments, "Takes the place of `prompt` in a headless run."),
  "system-prompt": key(
    Arguments,
    "The arguments that add to its system prompt, holding {text}, {file} or {folder}. Without them it is sent as a message.",
  ),
  "system-prompt-file": key(Name, "The name of {file} within {folder}. By default instructions.md."),
  "system-prompt-form": key(v.string(), "What that file holds, around {text}. With it the file is always written."),
  "system-prompt-keeps": key(
    v.object({
      file: { ...Text, description: "The file, from its home." },
      key: { ...Text, description: "The key in that file." },
    }),
    "A TOML file in its home, and a key there that those arguments would override. Its text is passed on first.",
  ),
  tools: key(Arguments, "The arguments that give it the MCP server `{interpreter} {script} mcp`, approved beforehand."),
  "tools-env": key(Variables, "The variables that do so. A JSON object is joined to the one in `env`."),
  briefing: key(v.string(), "What it is told besides, as a member of a team."),
  "status-titles": key(
    StatusTitles,
    "Regular expressions for its window title while it is `working` and `blocked`, if it reports no status.",
  ),
  "slow-start": key(
    v.boolean(),
    "Whether it may wait on a blank screen before it takes input, so that messages wait too.",
  ),
  echoes: key(
    v.boolean(),
    "False if it never shows what is typed. A message is then sent unseen, so it must report its dialogs as blocked.",
  ),
  env: key(Variables, "Variables to set, which may hold {id}, {file}, {folder} and {note}."),
  files: key(v.record(Name, v.string()), "Files to write into {folder} before it starts, by name."),
  home: key(Text, "The folder where it keeps its settings and conversations."),
  "home-variable": key(Text, "The variable that moves that folder."),
  start: key(Arguments, "The arguments that begin a conversation, which may hold {id}, a new UUID, and {folder}."),
  resume: key(Arguments, "The arguments that continue conversation {id}."),
  "resume-unknown": key(Arguments, "Takes the place of `resume` when the transcripts cannot be looked at."),
  "conversation-flags": key(
    Names,
    "Flags by which a user picks the conversation. With one, `start` and `resume` are left out.",
  ),
  tag: key(Text, "A line for its system prompt, holding {id}, that marks the transcript of an agent that takes no id."),
  transcripts: key(Text, "A glob for its transcripts, from its home. It may hold {id}."),
  "transcript-pattern": key(
    Pattern,
    "A regular expression, which may hold {id}, for the start of the right transcript. Its group is the id to resume.",
  ),
  note: key(Arguments, "The arguments that make it write its conversation's id to the file {note}, as after /clear."),
  "note-pattern": key(Pattern, "A regular expression for that file. Its group is the id to resume."),
  "project-settings": key(Names, "The paths in a project from which it takes hooks, plugins or servers to run."),
  "credential-files": key(Names, "The files of its login, which a confined agent gets copies of."),
  "credential-keys": key(
    v.record(Text, Names),
    "For each such file in JSON or TOML, the dotted keys to copy. Yours add to the built-in ones, and `*` is all.",
  ),
  "credential-variables": key(Names, "The variables that a confined agent keeps. `*` is a wildcard."),
  "api-hosts": key(Names, "The hosts that the firewall lets it reach."),
});
export type KindSettings = v.InferOutput<typeof KindSchema>;

export const ProfileSchema = v.object({
  agent: key(Text, "The kind to run, or another profile to build on."),
  model: key(Text, "The model to ask for."),
  mode: key(v.picklist(MODES), "The permission mode: auto, edit, ask, plan or yolo. By default the agent's own."),
  args: key(Words, "More arguments for the agent."),
  "append-system-prompt": key(Argument, "Text to add to the agent's system prompt."),
  "append-system-prompt-file": key(Text, "A file of such text, relative to the file that names it."),
  env: key(Variables, "Variables to set for the agent."),
});
export type Profile = v.InferOutput<typeof ProfileSchema>;

const RoleSchema = v.object({
  role: { ...Name, description: "Its name, which is also its handle. Required." },
  profile: key(Text, "The profile or kind that plays it. By default the one named like the role."),
  ...ProfileSchema.entries,
});
/** A table under [agents.teams], and a file in a layouts folder. */
export const TeamSchema = v.object({
  description: key(Text, "What it is for, in one line."),
  layout: key(Text, "Its layout, in which roles stand as names. By default a column for each role."),
  leader: key(Text, "The role that gets the prompt. By default the first agent."),
  "scratch-files": setting(Names, [], "Patterns for the team's notes, which do not make its tree dirty."),
  roles: setting(
    v.array(RoleSchema, "expected [[roles]] tables"),
    [],
    "Its members: each has a `role`, and may set any key of a profile.",
  ),
});
export type TeamSettings = v.InferOutput<typeof TeamSchema>;

export const agentTables = {
  commands: setting(v.record(Name, Text), {}, 'Shell commands that a layout can name, such as dev = "npm run dev".'),
  kinds: setting(
    v.record(Name, KindSchema),
    {},
    "Agent CLIs. One named like a built-in kind changes only its own keys.",
  ),
  profiles: setting(v.record(Name, ProfileSchema), {}, "Agents with a model, a mode and instructions of their own."),
  teams: setting(v.record(Name, TeamSchema), {}, "Agents with roles, who share a tree and know each other."),
};

function isRegExp(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}
