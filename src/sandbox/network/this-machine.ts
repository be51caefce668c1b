// Which addresses lead back to the machine that rimz runs on.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { BlockList, isIPv6 } from "node:net";
import { type NetworkInterfaceInfo, networkInterfaces } from "node:os";

const LOOPBACK = ["127.0.0.0/8", "0.0.0.0/8", "::/96"];
/** A cloud hands a machine its credentials at a link-local address, or at one of the last two. */
const LINK_LOCAL = ["169.254.0.0/16", "fe80::/10", "fd00:ec2::254", "100.100.100.200"];
/** Behind these lie the machine's own containers and virtual machines, such as a database under Compose. */
const GUEST_BRIDGE = /^((docker|podman|cni-podman|cni|virbr|lxcbr|lxdbr|incusbr|vmnet|vboxnet)\d+|br-[\da-f]{12})$/;

type Interfaces = NodeJS.Dict<Pick<NetworkInterfaceInfo, "address" | "cidr">[]>;

/** Asked at each connection, since a machine's addresses change. */
export async function isThisMachine(address: string): Promise<boolean> {
  return isOwnAddress(address, networkInterfaces()) || (await routesToItself(address));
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
 * Node lists no interface that lacks a carrier, though its address still answers. The kernel gives a local destination
 * itself as the source, and connecting a UDP socket asks it that without sending anything.
 */
async function routesToItself(address: string): Promise<boolean> {
  const socket = createSocket(isIPv6(address) ? "udp6" : "udp4");
  try {
    socket.connect(9, address);
    await once(socket, "connect");
    return isInRanges(address, [socket.address().address]);
  } catch {
    return false;
  } finally {
    socket.close();
  }
}
