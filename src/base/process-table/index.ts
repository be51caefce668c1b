// The platform seam for processes: /proc on Linux, ps and lsof on macOS.
import { linux } from "./linux.ts";
import { macOS } from "./macos.ts";

export const processTable = process.platform === "darwin" ? macOS : linux;
