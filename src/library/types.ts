// The library's own types. They are spelled out here, apart from the core's, because each one is a promise.

/** Names a tree that rimz made. */
export interface WorktreeRef {
  /** The repository's main checkout. */
  gitRoot: string;
  /** The tree's path, or its name. */
  worktree: string;
}

/** `git` proves landing from the repository alone. The other also asks the forge for a merged pull request. */
export type ReleaseProof = "git" | "git-or-merged-pr-tip";

export interface CallOptions {
  /** Hears what the command line would print as a warning. */
  onWarning?: (message: string) => void;
}

export interface ProofOptions extends CallOptions {
  releaseProof?: ReleaseProof;
}

export type KeepReason =
  | "in-use"
  | "leased"
  | "locked"
  | "operation"
  | "dirty"
  | "nested-repo"
  | "unlanded"
  | "unknown"
  | "incomplete";

/** The fields of a row of `rimz worktree list --json` that say whether a tree may go. */
export interface Inspection {
  name: string;
  path: string;
  branch: string | null;
  state: "landed" | "unlanded" | "unknown";
  empty: boolean;
  dirty: boolean;
  removable: boolean;
  keepReasons: KeepReason[];
  holders: { pid: number; label: string }[];
  proof: { method: "ancestor" | "content" | "merged-pr"; target: string; commit: string } | null;
}

export interface Refusal {
  /** Why the tree was kept, for people. Nothing on disk has changed. */
  refusal: string;
  keepReasons: KeepReason[];
}

export interface AllocatorOptions extends ProofOptions {
  /** How many trees a repository may hold, the pool's slots aside. A function is asked before each allocation. */
  budget?: number | (() => number | Promise<number>);
}

export interface AllocationRequest {
  /** Names the tree and its branch. */
  agentName: string;
  /** Any folder in the repository. */
  baseCwd: string;
  /** `head`, `fresh` or any ref; by default the configured base. */
  base?: string;
  /** Lets the allocation's lease expire, so that a sweep can tidy up after a caller that crashed. */
  ttlMs?: number;
}

export interface Allocation {
  cwd: string;
  ref: WorktreeRef & { branch: string | null };
  leaseId: string;
  /** The first of the tree's ten ports. */
  port: number | null;
}

export interface WorktreeAllocator {
  /** What `allocate` would refuse or warn of. It changes nothing. */
  check(
    request: AllocationRequest,
  ): Promise<{ ok: boolean; refusals: { code: string; message: string }[]; warnings: string[] }>;
  /** Makes and leases the agent's tree, or leases the one that it left. Throws a RimzError, such as POOL_FULL. */
  allocate(request: AllocationRequest): Promise<Allocation>;
  /** Removes the tree if nothing would be lost. Even with `force`, `recreateWorktree` can undo it. */
  release(
    options: { force?: boolean },
    allocation: Allocation,
  ): Promise<{ released: true } | ({ released: false } & Refusal)>;
}

export interface CheckCall extends CallOptions {
  together?: boolean;
  again?: boolean;
}

export interface CheckOutcome {
  names: string[];
  state: "passed" | "failed" | "conflict";
  cached: boolean;
  /** The file with the check's output. */
  log: string | null;
  /** The files that conflict. */
  paths: string[];
}

/** The flags of `rimz land`. */
export type LandCall = CallOptions &
  Partial<
    Record<"squash" | "commit" | "push" | "handBack" | "noCheck" | "again" | "close" | "keep" | "dryRun", boolean>
  >;

export interface LandOutcome {
  destination: string | null;
  from: string | null;
  to: string | null;
  checkRuns: number;
  trees: {
    name: string;
    outcome: "landed" | "conflict" | "failed" | "skipped";
    reason: string | null;
    paths: string[];
    log: string | null;
    reclaimed: boolean;
  }[];
}

export interface CheckpointInfo {
  id: string;
  at: string;
  label: string;
  head: string;
  /** The handle of the agent whose turn it starts or ends, and what that agent was asked. */
  agent: string | null;
  prompt: string | null;
  change: { files: number; added: number; deleted: number };
  leftOut: string[];
  /** Whether the last review was of this one. */
  seen: boolean;
}

export interface ReviewComment {
  id: string;
  /** A pull request's comment may be on no line, or on no file. */
  path: string | null;
  line: number | null;
  side: "old" | "new";
  /** The line as it read then. */
  quote: string | null;
  text: string;
  /** Null unless it comes from a pull request. */
  author: string | null;
}

/** The flags of `rimz status`. */
export type StatusCall = CallOptions & Partial<Record<"fetch" | "local", boolean>>;

/** The flags of `rimz task add`. */
export interface TaskRequest extends CallOptions {
  prompt: string;
  agent: string;
  model?: string;
  /** For the agent's own command line. */
  args?: string[];
  worktree?: string;
  base?: string;
  pool?: boolean;
  isolation?: "host" | "sandbox" | "docker";
  after?: string;
  tries?: number;
  timeoutMs?: number;
  land?: boolean;
  noCheck?: boolean;
}

export interface Task {
  id: string;
  prompt: string;
  state: "queued" | "running" | "done" | "failed" | "cancelled" | "interrupted";
  /** Its tree's name, and its folder for as long as that stands. */
  tree: string | null;
  path: string | null;
  tries: number;
  exitCode: number | null;
  loop: string | null;
  after: string | null;
  landedOn: string | null;
  /** What it is doing, or how it ended. */
  reason: string | null;
  /** The file with its output. */
  log: string;
}

export interface Status {
  trees: StatusRow[];
  /** The agents that work outside any tree, by channel. */
  outside: StatusRow[];
  /** The tasks that have not landed, oldest first, and the loops that are paused. */
  tasks: StatusTask[];
  loops: StatusTask[];
  unreachable: { host: string | null; repo: string | null; reason: string }[];
}

export interface StatusTask {
  host: string | null;
  repo: string;
  /** A task's, or a loop's name. */
  id: string;
  state: string;
  prompt: string;
  tree: string | null;
  reason: string;
  next: string;
}

export interface StatusRow {
  /** Null for this machine. */
  host: string | null;
  repo: string;
  name: string;
  path: string | null;
  branch: string | null;
  stage: string;
  prompt: string | null;
  /** The most urgent first. */
  agents: ({ handle: string; status: string } & Record<"reason" | "since" | "address" | "room", string | null>)[];
  dirty: boolean;
  change: { files: number; added: number; deleted: number } | null;
  check: { state: string; stale: boolean; log: string | null } | null;
  pr: {
    number: number;
    url: string;
    state: "open" | "closed" | "merged";
    draft: boolean;
    branch: string;
    target: string;
    head: string;
    ci: "passed" | "failed" | "running" | null;
    review: "approved" | "changes-requested" | null;
    askedAt: string;
  } | null;
  port: number | null;
  next: string;
}
