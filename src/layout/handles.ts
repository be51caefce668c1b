// The one rule for handles. A launch foretells them, since each briefing names them, and the room gives them out.

/** No pane may have it: `@all` means every pane of a channel. */
export const EVERYONE = "all";

/** The handle that a pane gets beside those of its channel. */
export function freeHandle(wish: string, taken: readonly string[]): string {
  return firstFree(wish.replace(/[@#\s\p{Cc}]/gu, "-"), [EVERYONE, ...taken]);
}

export function firstFree(wish: string, taken: readonly string[]): string {
  let name = wish;
  for (let count = 2; taken.includes(name); count++) name = `${wish}-${count}`;
  return name;
}
