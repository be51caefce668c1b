// Each checkout owns a block of ports, so that dev servers in sibling checkouts do not collide.
import { join } from "node:path";
import * as v from "valibot";
import { messageOf, RimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { withLock } from "../../base/lock.ts";
import { rimzHome } from "../../base/paths.ts";
import { PORTS_PER_TREE } from "../../base/ports.ts";
import { recordFormat } from "../../base/records.ts";
import type { Reporter } from "../../base/reporter.ts";
import { gitDirOf } from "../../git/checkout.ts";

/** Above the ports that services commonly take, and below those that Linux and macOS hand to outgoing connections. */
const FIRST_PORT = 12_000;
const LAST_PORT = 32_767;

/** The admin folder of the tree that holds each block, by the block's first port. */
export const portsFormat = recordFormat("port register", 1, v.object({ blocks: v.record(v.string(), v.string()) }));

const registerPath = () => join(rimzHome(), "ports.json");

/** `RIMZ_PORT` for a checkout that has no marker to keep it in, such as the main one. A launch can do without. */
export async function portVariable(checkout: string | undefined, reporter: Reporter): Promise<Record<string, string>> {
  const gitDir = checkout && gitDirOf(checkout);
  if (!gitDir) return {};
  try {
    const own = Object.entries(portsFormat.read(registerPath())?.blocks ?? {}).find(([, holder]) => holder === gitDir);
    return { RIMZ_PORT: own?.[0] ?? String(await claimPorts(gitDir, null)) };
  } catch (error) {
    reporter.warn(`RIMZ_PORT is not set: ${messageOf(error)}`);
    return {};
  }
}

/** The first port of a block for this tree. A block is free again once its tree's admin folder is gone. */
export function claimPorts(adminDir: string, preferred: number | null): Promise<number> {
  const path = registerPath();
  return withLock(`${path}.lock`, { what: "the port register" }, () => {
    const held = Object.entries(portsFormat.read(path)?.blocks ?? {}).filter(
      ([, holder]) => holder !== adminDir && entryAt(holder),
    );
    const blocks = Object.fromEntries(held);
    let port = preferred !== null && !blocks[preferred] ? preferred : FIRST_PORT;
    while (blocks[port]) port += PORTS_PER_TREE;
    if (port + PORTS_PER_TREE - 1 > LAST_PORT) {
      throw new RimzError(
        "ERROR",
        `all ${held.length} blocks of ports are held by trees`,
        "remove some trees with `rimz gc --all`",
      );
    }
    portsFormat.write(path, { blocks: { ...blocks, [port]: adminDir } });
    return port;
  });
}
