/** Every hook that git runs in a checkout. */
export const HOOK_EVENTS =
  `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
  pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc reference-transaction post-index-change sendemail-validate`.split(
    /\s+/,
  );

/** Config under which git starts no hook and no file watcher. Hooks that the config defines ignore core.hooksPath. */
export const NO_HOOKS: Record<string, string> = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  ...Object.fromEntries(HOOK_EVENTS.map((event) => [`hook.${event}.enabled`, "false"])),
};

/** The same for a git that a script starts inside isolation. */
export const NO_HOOKS_FLAGS = Object.entries(NO_HOOKS)
  .map(([key, value]) => `-c ${key}=${value}`)
  .join(" ");
