// What a supervisor that was started ahead of its pane is told, in place of what a program is given at its start.
import { createConnection } from "node:net";
import { text } from "node:stream/consumers";

/** Followed by the socket to ask at. An order holds a whole environment, so it goes through no file or command line. */
export const STANDBY_FLAG = "--standby";

export interface Order {
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

export async function awaitOrder(socket: string): Promise<Order> {
  return JSON.parse(await text(createConnection(socket)));
}
