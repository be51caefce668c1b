/** Shell words that keep a command's output in sight until a full-screen view covers it again. */
export const PAUSE = "printf '\\nPress Enter to go back. ' >&2; read -r line";
