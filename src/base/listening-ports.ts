// Read from the system's table, since a server would log a trial connection, or take it for its client.
import { runTool } from "./child/tool.ts";
import { readText } from "./files.ts";

export async function listeningPorts(): Promise<Set<number>> {
  if (process.platform === "darwin") {
    const table = (await runTool(["/usr/sbin/netstat", "-an", "-p", "tcp"])).toString();
    return new Set(Array.from(table.matchAll(/\.(\d+) +\*\.\* +LISTEN/g), ([, port]) => Number(port)));
  }
  const table = ["tcp", "tcp6"].map((name) => readText(`/proc/net/${name}`) ?? "").join("");
  // The local address, the remote one and the state, in hexadecimal.
  return new Set(Array.from(table.matchAll(/:(\w{4}) 0+:0000 0A /g), ([, port = ""]) => Number.parseInt(port, 16)));
}
