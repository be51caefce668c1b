export const STATUSES = ["working", "blocked", "idle", "done", "exited", "running"] as const;

/** `running` is a program that is not an agent; `exited` is an agent that left a shell behind, or a dead pane. */
export type Status = (typeof STATUSES)[number];
