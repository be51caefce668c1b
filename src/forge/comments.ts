// A pull request's open comments, in the same words for every forge. All of it is a stranger's text.

export interface ForgeComment {
  /** Unique within the pull request. */
  id: string;
  author: string;
  text: string;
  /** Null for what a review says of the whole. */
  path: string | null;
  line: number | null;
  side: "old" | "new";
  /** The text of that line, if the forge tells it. */
  quote: string | null;
  /** Otherwise the commit to read it from. */
  commit?: string | null | undefined;
}

export const ON_THE_WHOLE = { path: null, line: null, side: "new", quote: null } as const;

/** GitHub's name for a deleted account, and Gitea's too. */
export const NOBODY = "ghost";

/** GitHub and Gitea cut a comment's hunk off after the line that it is about. */
export function lastLineOf(hunk: string): string | null {
  const last = hunk.split(/\r?\n/).findLast((line) => /^[ +-]/.test(line));
  return last?.slice(1) ?? null;
}
