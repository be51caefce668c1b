import { rimzHome } from "../base/paths.ts";

/** Every process of a pane carries these, so that it can be found and ended even after it has left its parent. */
export const PANE_TAG = "RIMZ_PANE_TAG";
export const ROOM_TAG = "RIMZ_ROOM_TAG";

/** The environment for one of rimz's own programs, which belongs to no pane even if it was started from one. */
export function outsideAnyPane(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !name.startsWith("RIMZ_"));
  return { ...Object.fromEntries(kept), RIMZ_HOME: rimzHome() };
}
