// The room's JSON-RPC interface, typed once for both sides. docs/reference/protocol.md describes it for other clients.
import * as v from "valibot";
import { StatusTitles } from "../config/tables/agents.ts";
import { roomTable } from "../config/tables/room.ts";
import type { Layout } from "../layout/layout.ts";
import type { Rect } from "../layout/tile.ts";
import { type Status, STATUSES } from "./statuses.ts";

export type { Status };

const Word = v.pipe(v.string(), v.nonEmpty(), v.excludes("\0"));
const Text = v.pipe(v.string(), v.excludes("\0"));
const Argv = v.pipe(v.array(Text), v.nonEmpty());
const Side = v.pipe(v.number(), v.integer(), v.minValue(1));
const Size = v.object({ columns: Side, rows: Side });
export type Size = v.InferOutput<typeof Size>;
const Milliseconds = v.pipe(v.number(), v.minValue(0));
const Addressed = v.object({ address: Word });
const Settings = v.optional(roomTable.wrapped);
const Nothing = v.object({});

const PaneSpec = v.object({
  /** The wished handle. One that is taken in the channel gets `-2`, `-3` and so on. */
  handle: Word,
  /** What a later launch with the same key knows it by; by default its handle. Null for a shell of the user's own. */
  member: v.optional(v.nullable(Word)),
  /** The highest in a tab has the focus, and the highest in a stack is open. */
  focusRank: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0))),
  argv: Argv,
  cwd: Word,
  /** The whole environment. The room adds only its own RIMZ_ variables and those that describe the terminal. */
  env: v.record(v.string(), Text),
  agent: v.optional(
    v.object({
      kind: Word,
      team: v.optional(Word),
      role: v.optional(Word),
      /** Whether it is the leader of its team. */
      leads: v.optional(v.boolean()),
      /** For a kind that may sit idle on a blank screen long before it can take a message. */
      slowStart: v.optional(v.boolean()),
      /** False for a kind that never shows what is typed into it. */
      echoes: v.optional(v.boolean()),
      /** Patterns for the window title of a kind that reports no status. */
      statusTitles: v.optional(StatusTitles),
      /** The last words of `argv`, which hold its prompt. They stay in memory only. */
      promptArgs: v.optional(v.array(Text)),
    }),
  ),
  /** What an agent leaves behind, and what a split of this pane runs. By default the $SHELL of `env`. */
  shell: v.optional(Argv),
  /** What a restart runs. By default `argv`. */
  restartArgv: v.optional(Argv),
  /** Whether the pane stays, dead, when its program fails or is interrupted. */
  remains: v.optional(v.boolean()),
  /** Whether what runs here is isolated. The room then keeps it from the clipboard, and so every shell split off. */
  confined: v.optional(v.boolean()),
});
export type PaneSpec = v.InferOutput<typeof PaneSpec>;

/** The `member` of a task's pane, which no layout can name. */
export const TASK_MEMBER = "(task)";

export function layoutSchema<C>(cell: v.GenericSchema<C>, share: v.GenericSchema<number>): v.GenericSchema<Layout<C>> {
  const percent = v.exactOptional(share);
  const parts = v.pipe(v.array(v.lazy(() => layout)), v.nonEmpty());
  const layout: v.GenericSchema<Layout<C>> = v.variant("type", [
    v.object({ type: v.literal("cell"), cell, percent }),
    v.object({ type: v.picklist(["columns", "rows", "stack"]), parts, percent }),
  ]);
  return layout;
}

const PaneLayout = layoutSchema(PaneSpec, v.pipe(v.number(), v.gtValue(0), v.maxValue(100)));

const TreeSpec = v.object({
  name: Word,
  /** Tells the tree from a later one of its name, in the records of its tabs. */
  id: v.optional(Word),
  createdAt: v.optional(Word),
  path: Word,
  branch: v.nullable(v.string()),
  adminDir: Word,
  repoRoot: Word,
  /** Whether the reclaim check follows when the tree's last pane closes. */
  reclaim: v.boolean(),
});
export type TreeSpec = v.InferOutput<typeof TreeSpec>;

/** Who is asking, which decides what an address without a channel means. */
const Caller = v.object({
  pane: v.optional(v.string()),
  /** The caller's RIMZ_CHANNEL. A pane on another channel is not the caller's own. */
  channel: v.optional(v.string()),
  cwd: v.optional(v.string()),
  /** The worktree that `cwd` is in, which may have no pane. */
  tree: v.optional(v.string()),
});
export type Caller = v.InferOutput<typeof Caller>;

/** What happens outside the server. The room passes it on as it is. */
const WorkEvent = v.looseObject({ type: v.pipe(v.string(), v.regex(/^((task|loop|check|land)\.\w+|signal)$/)) });
export type WorkEvent = {
  type: `${"task" | "loop" | "check" | "land"}.${string}` | "signal";
  [field: string]: unknown;
};

/** The parameters of each method. `hello`, `server.status` and `server.stop` never change between versions. */
export const PARAMS = {
  hello: v.object({ protocol: v.number(), caller: v.optional(Caller, {}) }),
  "server.status": Nothing,
  /** With `restart`, the attached clients are told to come back. */
  "server.stop": v.object({ restart: v.optional(v.boolean(), false) }),

  launch: v.object({
    channel: Word,
    layout: PaneLayout,
    /** If a tab of this channel was launched with the same key, only its closed members are opened. */
    key: v.optional(Word),
    tree: v.optional(TreeSpec),
    /** Whether to show the tab to the next client, and to the one whose user typed this into the caller's pane. */
    focus: v.boolean(),
    /** The terminal that is about to attach, so that programs start at their real size. */
    size: v.optional(Size),
    settings: Settings,
  }),

  "pane.list": Nothing,
  "pane.resolve": Addressed,
  "pane.focus": Addressed,
  /** Requests with the same `batch` count as one closing, whose panes are resumed together. `keepTree` skips the reclaim check. */
  "pane.close": v.object({ address: Word, batch: v.optional(Word), keepTree: v.optional(v.boolean(), false) }),
  "pane.send": v.object({ address: Word, text: v.string(), enter: v.optional(v.boolean(), false) }),
  "pane.capture": v.object({ address: Word, scrollback: v.optional(v.boolean(), false) }),
  "pane.wait": v.object({
    address: Word,
    text: v.optional(Word),
    status: v.optional(v.array(v.picklist(STATUSES))),
    timeoutMs: v.optional(Milliseconds),
  }),
  "pane.restart": v.object({ address: Word, argv: v.optional(Argv) }),
  "agent.stop": Addressed,
  /** `withPrompt` adds the agent's `promptArgs` to `argv`, unless it has ever reported work. */
  "agent.restart": v.object({ address: Word, argv: v.optional(Argv), withPrompt: v.optional(v.boolean(), false) }),

  "message.send": v.object({
    address: Word,
    text: v.string(),
    steer: v.optional(v.boolean(), false),
    wait: v.optional(v.boolean(), false),
    timeoutMs: v.optional(Milliseconds),
  }),
  "events.subscribe": Nothing,
  "events.announce": WorkEvent,
  /** A task's pane opens before its tree is there. `shell` is what a split of it runs from now on. */
  "tasks.enter": v.object({ id: Word, tree: TreeSpec, shell: v.pick(PaneSpec, ["argv", "cwd", "env"]) }),
  "tasks.wake": v.object({
    /** By the id of a task, or by `loop NAME`. */
    environments: v.optional(v.record(Word, v.record(v.string(), Text)), {}),
    /** Answers only once the loops that are due have fired. */
    wait: v.optional(v.boolean(), false),
  }),

  attach: v.object({
    size: Size,
    /** The client's variables, which describe its terminal and login. The room's own popups get them all. */
    env: v.optional(v.record(v.string(), v.string()), {}),
    pane: v.optional(Word),
    /** Show only `pane`, with no frame, and give it every key. */
    alone: v.optional(v.boolean(), false),
    settings: Settings,
    /** A passing line to show this client as it arrives. */
    notice: v.optional(v.string()),
    /** The client's terminal, for the server to read and write itself if it can. */
    tty: v.optional(v.object({ path: v.string(), id: v.string(), pid: v.number() })),
  }),
  pause: Nothing,
  resume: Nothing,
  /** Bytes from the attached terminal, one per character. */
  input: v.object({ bytes: v.string() }),
  resize: Size,
};

export type Method = keyof typeof PARAMS;
export type Params<M extends Method> = v.InferInput<(typeof PARAMS)[M]>;
export type CheckedParams<M extends Method> = v.InferOutput<(typeof PARAMS)[M]>;

export interface PaneInfo {
  id: string;
  handle: string;
  channel: string;
  cwd: string;
  pid: number;
  status: Status;
  /** Why an agent is blocked, why a message waits for it, or how a dead pane's command ended. */
  reason: string | null;
  /** Null unless the pane is dead. */
  exitCode: number | null;
  /** When it took this status. */
  since: string;
  /** The program's own area on the screen. */
  rect: Rect;
  title: string;
  /** The tab's position, from 1. */
  tab: number;
  /** Stays the same while the tab is open. */
  tabId: string;
  /** The key of the launch that opened the tab. */
  key: string | null;
  /** Which member of that launch it is. Null for a shell that the user split off. */
  member: string | null;
  focused: boolean;
  agent: { kind: string; team: string | null; role: string | null; leads?: boolean | undefined } | null;
  tree: { name: string; path: string } | null;
}

export const MessageSchema = v.object({
  id: v.pipe(v.string(), v.regex(/^m\d+$/)),
  /** The sender's address, or null for someone outside the room. */
  from: v.nullable(v.string()),
  handle: v.string(),
  channel: v.string(),
  /** The id of the recipient's tree, or null outside one. Older records have none. */
  treeId: v.optional(v.nullable(v.string())),
  text: v.string(),
  steer: v.boolean(),
  state: v.picklist(["queued", "delivered", "dropped"]),
  sentAt: v.string(),
  deliveredAt: v.nullable(v.string()),
});
export type Message = v.InferOutput<typeof MessageSchema>;

export interface ServerStatus {
  pid: number;
  protocol: number;
  panes: number;
  clients: number;
}

export interface Results extends Record<Method, unknown> {
  hello: { protocol: number; revision: number; pid: number };
  "server.status": ServerStatus;
  "server.stop": { panes: number };
  /** One entry for each cell of the layout, in reading order. `opened` is false for a member that was running. */
  launch: { panes: (PaneInfo & { opened: boolean })[] };
  "pane.list": { panes: PaneInfo[] };
  "pane.resolve": { panes: PaneInfo[] };
  "pane.focus": { pane: PaneInfo };
  /** `notices` say what the reclaim check did. */
  "pane.close": { panes: PaneInfo[]; notices: string[] };
  "pane.send": { panes: PaneInfo[] };
  "pane.capture": { pane: PaneInfo; text: string };
  "pane.wait": { pane: PaneInfo };
  "pane.restart": { panes: PaneInfo[] };
  "agent.stop": { panes: PaneInfo[]; notices: string[] };
  "agent.restart": { panes: PaneInfo[] };
  "message.send": { messages: Message[] };
  "events.subscribe": null;
  "events.announce": null;
  "tasks.enter": null;
  "tasks.wake": null;
  /** `direct` says that the server has opened the terminal, which the client must then not read. */
  attach: { direct: boolean };
  pause: null;
  resume: { direct: boolean };
  input: null;
  resize: null;
}

interface PaneEvent {
  pane: string;
  handle: string;
  channel: string;
}

export type RoomEvent =
  | ({ type: "pane.opened"; pid: number; status: Status } & PaneEvent)
  | ({ type: "pane.status"; status: Status; reason: string | null; reported: boolean } & PaneEvent)
  | ({ type: "pane.exited"; exitCode: number } & PaneEvent)
  | ({ type: "pane.renamed"; from: string } & PaneEvent)
  | ({ type: "pane.closed" } & PaneEvent)
  | ({ type: "pane.notification"; text: string } & PaneEvent)
  | { type: `message.${Message["state"]}`; id: string; from: string | null; handle: string; channel: string }
  | { type: "tree.removed" | "tree.returned" | "tree.kept"; name: string; path: string; reasons: string[] }
  | { type: "client.attached" | "client.detached"; clients: number }
  | WorkEvent
  | { type: "server.stopping" };

/** A room, and there a pane or else a tree in which to open a shell. */
export interface Destination {
  root: string;
  address?: string | undefined;
  folder?: string | undefined;
}

/** What the server sends unasked. */
export interface Notifications {
  event: RoomEvent & { time: string };
  /** Text to write to the attached terminal as it is. */
  output: { text: string };
  /** Text that the user copied, for the system clipboard. */
  copied: { text: string };
  /** The attachment is over. `notices` are for the user, once the terminal is theirs again. `next` is where to attach now. */
  detached: { reason: "detached" | "empty" | "stopped" | "hangup"; notices: string[]; next?: Destination | undefined };
}
