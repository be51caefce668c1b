// What a launch is asked for, and everything about it that can be refused without looking at a repository.
import { commandLine } from "../agents/argv.ts";
import type { Catalog } from "../agents/catalog.ts";
import { type Conversation, newConversation } from "../agents/conversation.ts";
import { withChoices } from "../agents/profiles.ts";
import {
  isAgent,
  layoutOfOne,
  type Member,
  type ResolvedLayout,
  resolveLayout,
  wishedHandle,
} from "../agents/resolved-layout.ts";
import type { Finished } from "../base/child/foreground.ts";
import { RimzError } from "../base/errors.ts";
import { EVERYONE } from "../layout/handles.ts";
import type { SavedTab } from "../room/saved-tabs.ts";
import type { IsolationFlags } from "../sandbox/choice.ts";
import type { Hold } from "../worktree/create/enter.ts";
import type { PullRequestPlan } from "../worktree/pull-request/plan.ts";
import type { TreeRequest } from "../worktree/register/plan.ts";
import type { TreeProgram } from "../worktree/run-command.ts";
import type { Tree } from "../worktree/tree/trees.ts";

export interface LaunchRequest {
  spec: string;
  /** Runs this in place of what `spec` would resolve to. Such a launch is not recorded, and cannot be resumed. */
  member?: Member;
  prompt?: string | undefined;
  /** For every agent in the layout. */
  model?: string | undefined;
  args: string[];
  /** The tree to create or enter. Without one the launch stays in its directory. */
  tree?: TreeRequest | undefined;
  /** The number or URL of a pull request for that tree to hold. */
  fromPr?: string | undefined;
  /** What `fromPr` came to. */
  pullRequest?: PullRequestPlan;
  /** The directory to launch from, when it is not the caller's own. */
  root?: string | undefined;
  /** The root of the room to launch into. By default the one around the caller, else the repository's. */
  room?: string;
  channel?: string | undefined;
  isolation: IsolationFlags;
  headless?: Headless | undefined;
  /** Put each agent back into its last conversation. */
  resume?: boolean;
  /** The recorded launch to reopen. By default the layout decides. */
  key?: string;
  /** Open only what that launch's tab last stood with, and the members of `team`. */
  restore?: { team: string | undefined };
  /** Open the shells of this tab in place of the layout, and record no launch. */
  shellsOf?: SavedTab;
  dryRun?: boolean;
  /** Move no client to the tab. */
  detach?: boolean;
  /** The terminal that will attach, if one will. */
  size?: { columns: number; rows: number } | undefined;
}

/** Runs the one member to its end, in place of opening a pane. */
export interface Headless {
  /** Its prompt may come on stdin. */
  hasInput?: boolean;
  /** How this process holds the tree meanwhile. By default under the member's name, so that force may stop it. */
  hold?: Hold;
  /** If it runs on the host, that does not settle how the tree's later launches are confined. */
  isVisit?: boolean;
  /** The conversation to go on with, if the agent can find it unaided. */
  continues?: Conversation | undefined;
  /** The caller has more to do in the tree, and reclaims it itself. */
  keepsTree?: boolean;
  run(program: TreeProgram, tree: Tree | undefined): Promise<Finished>;
}

/** The layout's members, each known to be able to do what is asked of it. */
export function checkedLayout(catalog: Catalog, request: LaunchRequest): ResolvedLayout {
  const resolved = request.member ? layoutOfOne(request.member) : resolveLayout(catalog, request.spec);
  checkShape(resolved, request);
  for (const member of resolved.members)
    checkMember(member, member === resolved.lead ? request.prompt : undefined, request);
  return resolved;
}

export function checkChannel(written: string): string {
  const channel = written.replace(/^#/, "");
  if (/^[\p{L}\p{M}\p{N}._:/-]{1,230}$/u.test(channel)) return channel.replaceAll("/", "-");
  throw new RimzError("INVALID_NAME", `\`${written}\` is not a valid channel`, "use letters, digits and ._-");
}

function checkShape({ members }: ResolvedLayout, { spec, prompt, model, args, headless }: LaunchRequest): void {
  const only = members.length === 1 ? members[0]?.program.type : undefined;
  if (headless && only !== "agent" && only !== "command" && only !== "literal")
    throw new RimzError(
      "USAGE",
      `-p runs one agent, and \`${spec}\` is ${only ? "no agent" : `${members.length} panes`}`,
      'name one agent, as in `rimz agents claude -p "PROMPT"`; `rimz swarm` runs several',
    );
  if (headless && only === "agent" && !prompt && !headless.hasInput && args.length === 0)
    throw new RimzError(
      "USAGE",
      "-p needs a prompt",
      `give one, as in \`rimz agents ${spec} "PROMPT" -p\`, or pipe it in`,
    );
  if (members.some(isAgent)) return;
  const unused =
    (prompt && !headless && "a prompt") || (model && "--model") || (args.length > 0 && !only && "arguments");
  if (unused)
    throw new RimzError(
      "USAGE",
      `\`${spec}\` has no agent to take ${unused}`,
      "add one, such as claude; to make another program an agent, describe it under [agents.kinds]",
    );
}

function checkMember(member: Member, prompt: string | undefined, { model, args, headless }: LaunchRequest): void {
  if (wishedHandle(member) === EVERYONE && member.program.type !== "literal")
    throw new RimzError("INVALID_LAYOUT", "no pane can be called `all`: @all means everyone", "give it another role");
  if (member.program.type !== "agent") return;
  const agent = withChoices(member.program.agent, { model, args });
  commandLine(agent, { conversation: newConversation(), entrance: { type: "start" }, headless: !!headless, prompt });
}
