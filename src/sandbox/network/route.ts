// Decides whether a confined program may connect somewhere, and by which way.
import { lookup } from "node:dns/promises";
import { setTimeout as delay } from "node:timers/promises";
import { type Destination, formatDestination, type HostRule, matches } from "./hosts.ts";
import { isThisMachine } from "./this-machine.ts";

export interface Policy {
  firewall: boolean;
  listed: HostRule[];
}

export type Route =
  | { way: "refused"; reason: string }
  /** Only these addresses were checked. Looking the name up again could give others. */
  | { way: "direct"; addresses: string[] }
  | { way: "upstream"; proxy: URL };

export interface Surroundings {
  addressesOf(host: string): Promise<string[]>;
  isThisMachine(address: string): Promise<boolean>;
}

export const LOOPBACK_ADDRESSES = ["127.0.0.1", "::1"];

/** Behind a company's proxy, outside names often get no answer at all. */
const LOOKUP_PATIENCE_MS = 2000;

export const REAL_SURROUNDINGS: Surroundings = {
  addressesOf: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
  isThisMachine,
};

export async function chooseRoute(
  { firewall, listed }: Policy,
  destination: Destination,
  proxy: URL | undefined,
  surroundings: Surroundings,
): Promise<Route> {
  const { host, port } = destination;
  const refuse = (what: string): Route => ({
    way: "refused",
    reason: `${what}; the user can add it to isolation.allow-hosts`,
  });
  // Before the lookup, which would itself carry a name out.
  if (firewall && !listed.some((rule) => matches(rule, destination)))
    return refuse(`rimz's firewall blocks ${formatDestination(destination)}`);

  const found = /(^|\.)localhost$/.test(host) ? Promise.resolve(LOOPBACK_ADDRESSES) : surroundings.addressesOf(host);
  const addresses = await (proxy
    ? Promise.race([found.catch(() => []), delay(LOOKUP_PATIENCE_MS, [], { ref: false })])
    : found);
  const isOwn = await Promise.all(addresses.map((address) => surroundings.isThisMachine(address)));
  if (proxy && !isOwn.includes(true)) return { way: "upstream", proxy };

  // A wildcard does not count, since whoever owns a name below it chooses where that points.
  const isListed = (name: string) =>
    listed.some((rule) => !rule.host.startsWith("*.") && matches(rule, { host: name, port }));
  const open = addresses.filter((address, index) => !isOwn[index] || isListed(host) || isListed(address));
  if (open.length > 0) return { way: "direct", addresses: open };
  return refuse(`rimz blocks ${formatDestination(destination)}, which is the user's own machine`);
}
