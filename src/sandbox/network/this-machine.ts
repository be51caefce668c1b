// Which addresses lead back to the machine that rimz runs on.
import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { BlockList, isIPv6 } from "node:net";
import { type NetworkInterfaceInfo, networkInterfaces } from "node:os";

const LOOPBACK = ["127.0.0.0/8", "0.0.0.0/8", "::/96"];
/** A cloud hands a machine its credentials at a link-local address, or at one of the last two. */
const LINK_LOCAL = ["169.254.0.0/16", "fe80::/10", "fd00:ec2::254", "100.100.100.200"];
/** Behind these lie the machine's own containers and virtual machines, such as a database under Compose. */
const GUEST_BRIDGE = /^((docker|podman|cni-podman|cni|virbr|lxcbr|lxdbr|incusbr|vmnet|vboxnet)\d+|br-[\da-f]{12})$/;

/** Reserved for documentation. */
const NOBODYS = { v4: "203.0.113.251", v6: "2001:db8::251" };

type Interfaces = NodeJS.Dict<Pick<NetworkInterfaceInfo, "address" | "cidr">[]>;

/** Asked at each connection, since a machine's addresses change. */
export async function isThisMachine(address: string): Promise<boolean> {
  return isOwnAddress(address, networkInterfaces()) || (await isAssigned(address));
}

export function isOwnAddress(address: string, interfaces: Interfaces): boolean {
  const own = Object.entries(interfaces).flatMap(([name, assigned = []]) =>
    assigned.map((one) => (GUEST_BRIDGE.test(name) && one.cidr) || one.address),
  );
  return isInRanges(address, [...LOOPBACK, ...LINK_LOCAL, ...own]);
}

/** A range is an address, or one with a prefix length. An IPv4 range covers its IPv6-mapped form too. */
export function isInRanges(address: string, ranges: string[]): boolean {
  const familyOf = (text: string) => (isIPv6(text) ? "ipv6" : "ipv4");
  const list = new BlockList();
  for (const [start = "", length] of ranges.map((range) => range.split("/"))) {
    const whole = isIPv6(start) ? 128 : 32;
    list.addSubnet(start, Math.min(Number(length ?? whole), whole), familyOf(start));
  }
  return list.check(address.replace(/%.*/, ""), familyOf(address));
}

/**
 * Node lists no interface that lacks a carrier, though its addresses still answer. The kernel knows them: it binds only
 * its own addresses, unless it is set to bind any, and then it still makes one the source of a route to itself.
 */
async function isAssigned(address: string): Promise<boolean> {
  const bind = (to: string) => askKernel(to, "listening", (socket) => socket.bind(0, to));
  if (!(await bind(address))) return false;
  if (!(await bind(isIPv6(address) && !isInRanges(address, ["0.0.0.0/0"]) ? NOBODYS.v6 : NOBODYS.v4))) return true;
  const source = await askKernel(address, "connect", (socket) => socket.connect(9, address));
  return source !== undefined && isInRanges(address, [source]);
}

/** The local address of a UDP socket after `step`, if that succeeds. Nothing is sent. */
async function askKernel(address: string, event: string, step: (socket: Socket) => void): Promise<string | undefined> {
  const socket = createSocket(isIPv6(address) ? "udp6" : "udp4");
  try {
    const done = once(socket, event);
    step(socket);
    await done;
    return socket.address().address;
  } catch {
    return undefined;
  } finally {
    socket.close();
  }
}
