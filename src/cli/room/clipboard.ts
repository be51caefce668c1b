import { spawn } from "node:child_process";
import { findProgram } from "../../base/files.ts";

/** Some terminals ignore OSC 52, so a copy also goes to the desktop's own tool when there is one. */
export function copyToSystemClipboard(text: string): void {
  const { WAYLAND_DISPLAY, DISPLAY, SSH_CONNECTION } = process.env;
  const tools = [
    ...(process.platform === "darwin" && !SSH_CONNECTION ? [["pbcopy"]] : []),
    ...(WAYLAND_DISPLAY ? [["wl-copy"]] : []),
    ...(DISPLAY
      ? [
          ["xclip", "-selection", "clipboard"],
          ["xsel", "--clipboard", "--input"],
        ]
      : []),
  ];
  const [program, ...args] = tools.find(([name = ""]) => findProgram(name)) ?? [];
  if (!program) return;
  // pbcopy reads its input in the locale's encoding.
  const env = { ...process.env, ...(program === "pbcopy" && { LC_ALL: "en_US.UTF-8" }) };
  // The X tools stay on to serve the selection, and must hold on to neither the terminal nor a worktree.
  // Not execa, which every attach would have to load.
  const tool = spawn(program, args, { cwd: "/", env, detached: true, stdio: ["pipe", "ignore", "ignore"] });
  tool.on("error", () => {}).unref();
  tool.stdin.on("error", () => {}).end(text);
}
