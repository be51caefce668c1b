// Ends what the panes of a crashed server left running: `end-panes SERVER-PID TAG`.
import { endProcessTree } from "../../base/processes.ts";
import { ROOM_TAG } from "../environment.ts";

const [server, tag] = process.argv.slice(2);
void endProcessTree(Number(server), { tag: `${ROOM_TAG}=${tag}`, graceMs: 1000 });
