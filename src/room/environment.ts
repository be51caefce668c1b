/** Every process of a pane carries these, so that it can be found and ended even after it has left its parent. */
export const PANE_TAG = "RIMZ_PANE_TAG";
export const ROOM_TAG = "RIMZ_ROOM_TAG";

/** These lead to the user's present login and desktop, which a room outlives. */
// oxfmt-ignore
const LOGIN_VARIABLES = [
  "SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY", "KRB5CCNAME",
  "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_CURRENT_DESKTOP", "XDG_SESSION_DESKTOP", "XDG_SESSION_TYPE",
];

/** What a client tells the room as it attaches. A variable that it lacks is empty. */
export function clientEnvironment(): Record<string, string> {
  const names = ["TERM", "COLORTERM", "NO_COLOR", "TMUX", ...LOGIN_VARIABLES];
  return Object.fromEntries([...names, ...Object.keys(process.env)].map((name) => [name, process.env[name] ?? ""]));
}

export function withLoginOf(client: Record<string, string>, env: Record<string, string>): Record<string, string> {
  const updated = { ...env };
  for (const name of LOGIN_VARIABLES) {
    if (client[name]) updated[name] = client[name];
    else if (name in client) delete updated[name];
  }
  return updated;
}
