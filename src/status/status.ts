// The status of this machine and of others, read side by side.
import { silent } from "../base/reporter.ts";
import { loadConfigOrDefaults } from "../config/load.ts";
import type { Repository } from "../git/repository.ts";
import { statusOn } from "./other-machine.ts";
import { joinReports, type Report } from "./report.ts";
import { statusHere } from "./this-machine.ts";

/** `hosts` may still be on their way, since this machine need not wait for them. */
export async function statusEverywhere(hosts: string[] | Promise<string[]>, { fetch = false } = {}): Promise<Report> {
  const elsewhere = async () => Promise.all((await hosts).map((host) => statusOn(host, { fetch })));
  const [here, there] = await Promise.all([statusHere({ fetch }), elsewhere()]);
  return joinReports([here, ...there]);
}

export async function hostsOf(repo: Repository | undefined, reporter = silent): Promise<string[]> {
  return [...new Set((await loadConfigOrDefaults(repo, reporter)).remote.hosts)];
}
