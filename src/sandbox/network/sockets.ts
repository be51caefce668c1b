import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { addAbortSignal, type Duplex, pipeline } from "node:stream";

/** Connects to the first of these addresses that answers, with no lookup. */
export async function connectToAny(addresses: string[], port: number, signal: AbortSignal): Promise<Socket> {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const socket = connect({
    // Any name will do. With an address here, Node would skip `lookup`.
    host: "checked",
    port,
    lookup: (_host, _options, answer) => process.nextTick(answer, null, found),
    autoSelectFamily: true,
    // The default gives up on an address after 250 ms, which a distant server needs.
    autoSelectFamilyAttemptTimeout: 2000,
    allowHalfOpen: true,
    noDelay: true,
  });
  addAbortSignal(signal, socket);
  await once(socket, "connect");
  return socket;
}

/** Passes bytes both ways, until both sides have ended or one fails. */
export function splice(one: Duplex, other: Duplex): void {
  pipeline(one, other, () => {});
  pipeline(other, one, () => {});
}
