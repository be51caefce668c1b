import { join } from "node:path";
import { takesTools } from "../../agents/argv.ts";
import { loadCatalog } from "../../agents/catalog.ts";
import { findKind } from "../../agents/profiles.ts";
import { resolveLayout } from "../../agents/resolved-layout.ts";
import { messageOf, RimzError } from "../../base/errors.ts";
import { findProgram } from "../../base/files.ts";
import { lockOwner } from "../../base/lock.ts";
import { rimzHome, shippedPath, shortPath } from "../../base/paths.ts";
import { silent } from "../../base/reporter.ts";
import { shellLine } from "../../base/text.ts";
import { configPath } from "../../config/files.ts";
import { type Config, loadConfig } from "../../config/load.ts";
import { projectFilePath } from "../../config/project-file.ts";
import { gitAlone, type Repository } from "../../git/repository.ts";
import { connect, findRoomRoot } from "../../room/client.ts";
import { roomPaths } from "../../room/paths.ts";
import { chooseIsolation, type IsolationChoice, labelIsolation } from "../../sandbox/choice.ts";
import { prepareIsolation, programOf } from "../../sandbox/preflight.ts";
import { editCommand, faultOf, type Finding, passed } from "./finding.ts";

const OLDEST_GIT = "2.38";
const ROOM_PATIENCE_MS = 10_000;

export async function checkGit(): Promise<Finding> {
  const version = /\d+(\.\d+)+/.exec(await gitAlone.text(["--version"]))?.[0] ?? "0";
  if (version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0) return passed("git", version);
  const upgrade = process.platform === "darwin" ? "brew install git" : "sudo apt-get install git";
  throw new RimzError(
    "MISSING_DEPENDENCY",
    `${version} is older than ${OLDEST_GIT}`,
    `upgrade it, as with \`${upgrade}\``,
  );
}

export async function checkPty(): Promise<Finding> {
  try {
    const { Pty } = await import("../../terminal/device/pty.ts");
    const argv = ["/bin/sh", "-c", "test -t 0"];
    const code = await new Promise<number>(
      (onExit) => new Pty({ argv, cwd: "/", env: {}, cols: 80, rows: 24, onData() {}, onExit }),
    );
    if (code !== 0) throw new Error(`a shell exited there with ${code}`);
    return passed("pty", "a program starts on a pseudo-terminal");
  } catch (error) {
    const fix = shellLine(["npm", "rebuild", "node-pty", "--prefix", shippedPath()]);
    return { name: "pty", level: "failure", detail: `no pane could start: ${messageOf(error)}`, fix };
  }
}

/** Nothing is said of a room that is not running. */
export async function checkRoom(): Promise<Finding[]> {
  const root = await findRoomRoot();
  const signal = AbortSignal.timeout(ROOM_PATIENCE_MS);
  using room = await connect(root, { anyVersion: true, signal });
  if (room?.mismatch)
    return [{ name: "room", level: "warning", detail: room.mismatch.message, fix: "rimz server restart" }];
  if (room) return [passed("room", "it is running")];
  const pid = signal.aborted && lockOwner(roomPaths(root).lock)?.pid;
  return pid
    ? [
        {
          name: "room",
          level: "warning",
          detail: "its server does not answer, and may be suspended",
          fix: `kill -CONT ${pid}`,
        },
      ]
    : [];
}

/** The config and the saved layouts, each read as a launch would read it. */
export async function checkConfig(repo: Repository | undefined): Promise<Finding[]> {
  const findings: Finding[] = [];
  // Each complaint begins with the file that it is about.
  const fixFor = (detail: string, otherwise: string) => {
    if (repo && [projectFilePath(repo), shortPath(projectFilePath(repo))].some((path) => detail.startsWith(path)))
      return "rimz trust";
    return /^[^:]*\/settings\/[\w-]+\/config\.toml:/.test(detail) ? "rimz config edit --repo" : editCommand(otherwise);
  };
  const reporterFor = (path: string) => ({
    ...silent,
    warn: (detail: string) => findings.push({ name: "config", level: "warning", detail, fix: fixFor(detail, path) }),
  });
  let sources: string[];
  try {
    const config = await loadConfig(repo, reporterFor(configPath()));
    sources = config.layers.map(({ path }) => shortPath(path));
    const catalog = await loadCatalog(config, reporterFor(join(rimzHome(), "layouts")));
    for (const name of catalog.saved.keys()) {
      try {
        resolveLayout(catalog, name);
      } catch (error) {
        findings.push(faultOf(`layout ${name}`, error));
      }
    }
  } catch (error) {
    const fault = faultOf("config", error);
    return [{ ...fault, level: "failure", fix: `${fault.fix}: ${fixFor(fault.detail, configPath())}` }];
  }
  const source = sources.join(", ") || "the defaults; `rimz config init` writes a file";
  return findings.length > 0 ? findings : [passed("config", source)];
}

export async function checkAgents(config: Config): Promise<Finding[]> {
  const catalog = await loadCatalog(config, silent);
  const kinds = [...catalog.kinds.values()].map((kind) => {
    const { name, env } = kind;
    const program = findKind(catalog, name)?.command[0] ?? name;
    return { name, program, path: findProgram(program, env?.PATH), hasTools: takesTools(kind) };
  });
  const none = kinds.every(({ path }) => !path);
  return kinds.flatMap(({ name, program, path, hasTools }) => {
    if (path) return [passed(name, shortPath(path)), ...(hasTools ? [] : [lacksTools(name)])];
    // Few people want every agent, but one that they have set up is missed.
    const level = none || name in config.agents.kinds ? "warning" : "note";
    const fix = `install it, or run \`rimz config set agents.kinds.${name}.command PATH\``;
    return { name, level, detail: `${program} is not on PATH`, fix };
  });
}

function lacksTools(kind: string): Finding {
  return {
    name: `${kind} tools`,
    level: "note",
    detail: "it takes no MCP server for one launch, so it may ask before it messages a teammate",
    fix: "add `rimz mcp` to its own MCP servers if it has any, or allow it the command `rimz message`",
  };
}

export function checkMachineIsolation(config: Config): Promise<Finding> {
  return checkChoice(chooseIsolation({}, config.isolation), config);
}

/** It builds and changes nothing. */
export async function checkChoice(choice: IsolationChoice, { isolation: settings }: Config): Promise<Finding> {
  const label = labelIsolation(choice);
  return prepareIsolation(choice, { settings, reporter: silent, inTree: true, dryRun: true }).then(
    (ready) => passed("isolation", ready.mode === "host" ? label : `${label}, with ${programOf(ready)}`),
    (error: unknown) => ({ ...faultOf("isolation", error), detail: `${label}: ${messageOf(error)}` }),
  );
}
