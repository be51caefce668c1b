export { type ErrorCode, RimzError } from "./base/errors.ts";
export type { Layout } from "./layout/layout.ts";
export { type Cell, parseLayout } from "./layout/parse.ts";
export { createWorktreeAllocator } from "./library/allocator.ts";
export { checkWorktrees, landWorktrees } from "./library/landing.ts";
export {
  approveWorktree,
  checkpointWorktree,
  commentOnWorktree,
  listCheckpoints,
  readReview,
  rewindWorktree,
  sendReview,
} from "./library/review.ts";
export { readStatus } from "./library/status.ts";
export type {
  Allocation,
  AllocationRequest,
  AllocatorOptions,
  CheckCall,
  CheckOutcome,
  CheckpointInfo,
  Inspection,
  KeepReason,
  LandCall,
  LandOutcome,
  ReleaseProof,
  ReviewComment,
  Status,
  StatusCall,
  StatusRow,
  StatusTask,
  Task,
  TaskRequest,
  WorktreeAllocator,
  WorktreeRef,
} from "./library/types.ts";
export { addTask, cancelTask, listTasks, retryTask, waitForTasks } from "./library/tasks.ts";
export { inspectForRelease, parkWorktree, recreateWorktree, sweepWorktrees } from "./library/worktrees.ts";
