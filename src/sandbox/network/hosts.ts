// A host and port as `allow-hosts` and proxy requests write them.
export interface Destination {
  /** In lower case. An address has one spelling, and no brackets. */
  host: string;
  port: number;
}

/** Without a port it stands for every port. A host that starts with `*.` stands for the names below it. */
export type HostRule = Pick<Destination, "host"> & Partial<Destination>;

export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

export function parseHost(authority: string): HostRule | undefined {
  const [, name, address, port] = /^(?:([\w*.-]+?)\.?|(\[[\da-f:.]+\]))(?::(\d+))?$/i.exec(authority) ?? [];
  // A URL turns 127.1, 0x7f000001 and every other spelling of an address into the usual one.
  const url = `http://${name ?? address ?? ""}`;
  if (!URL.canParse(url) || Number(port) > 65_535) return undefined;
  return { host: new URL(url).hostname.replace(/^\[|\]$/g, ""), port: port === undefined ? undefined : Number(port) };
}

export function parseDestination(authority: string): Destination | undefined {
  const { host, port } = parseHost(authority) ?? {};
  return host && port ? { host, port } : undefined;
}

/** What a URL connects to, with the port that its scheme implies. */
export function authorityOf({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

export function formatDestination({ host, port }: Destination): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** The usual names of the loopback stand for each other. */
export function matches(rule: HostRule, { host, port }: Destination): boolean {
  if (rule.port !== undefined && rule.port !== port) return false;
  if (rule.host.startsWith("*.")) return host.endsWith(rule.host.slice(1));
  return rule.host === host || [rule.host, host].every((name) => LOOPBACK_NAMES.includes(name));
}
