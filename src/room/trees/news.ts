// How rooms tell each other that there is something to ask about: one touches an empty file, whose folder the others
// watch. So nobody polls, and no connection keeps an empty room alive.
import { type FSWatcher, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rimzHome } from "../../base/paths.ts";
import { logError } from "../log.ts";
import type { Pane } from "../model/pane.ts";
import type { Room } from "../model/room.ts";
import { watchQuietly } from "../watch.ts";

/** `agents`: who is blocked, or which rooms run. `work`: a turn has begun or ended, or a pane has come or gone. */
type News = "agents" | "work";

const newsFolder = () => join(rimzHome(), "news");

export function spreadNews({ events }: Pick<Room, "events">): void {
  const blocked = new WeakSet<Pane>();
  const noteChange = (pane: Pane) => {
    const wasBlocked = blocked.delete(pane);
    if (pane.status === "blocked") blocked.add(pane);
    if (wasBlocked || blocked.has(pane)) tell("agents");
    tell("work");
  };
  for (const event of ["status", "gone"] as const) events.on(event, noteChange);
  for (const event of ["launched", "renamed", "stopping"] as const) events.on(event, () => tell("agents", "work"));
}

export function watchNews(onNews: (news: string) => void): FSWatcher | undefined {
  tell();
  return watchQuietly(newsFolder(), onNews);
}

function tell(...news: News[]): void {
  try {
    mkdirSync(newsFolder(), { recursive: true, mode: 0o700 });
    for (const path of news.map((name) => join(newsFolder(), name))) {
      writeFileSync(path, "", { flag: "a", mode: 0o600 });
      utimesSync(path, new Date(), new Date());
    }
  } catch (error) {
    logError(error);
  }
}
