import { silent } from "../base/reporter.ts";
import { hostsOf, statusEverywhere } from "../status/status.ts";
import type { Status, StatusCall } from "./types.ts";

/** Every tree of every repository, with what needs the user first. What does not answer is in the result, and no error. */
export function readStatus({ fetch, local, onWarning }: StatusCall = {}): Promise<Status> {
  const hosts = local ? [] : hostsOf(undefined, { ...silent, warn: (message) => onWarning?.(message) });
  return statusEverywhere(hosts, { fetch });
}
