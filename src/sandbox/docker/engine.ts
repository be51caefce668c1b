// The docker and podman command lines, which agree on all that is used here.
import * as v from "valibot";
import { runTool } from "../../base/child/tool.ts";
import { messageOf, RimzError } from "../../base/errors.ts";
import { findProgram } from "../../base/files.ts";
import { outsideAnyPane } from "../../base/paths.ts";
import { ENGINES } from "../../config/tables/isolation.ts";
import type { Template } from "./templates.ts";

export type EngineName = (typeof ENGINES)[number];

export interface Engine {
  name: EngineName;
  program: string;
  /** The flags that make files written in a container belong to the user. */
  asUser: string[];
  /** Podman adds the user to a container's /etc/passwd, and Docker does not. */
  leavesUserNameless?: boolean;
  /** The file of podman's system call filter. */
  seccomp?: string;
}

const BUILD_TIMEOUT_MS = 3_600_000;

/** `docker` may be podman under that name, so the shape of the answer tells them apart. */
const Info = v.union([
  v.object({
    host: v.object({ security: v.object({ rootless: v.boolean(), seccompProfilePath: v.optional(v.string()) }) }),
  }),
  v.object({ ServerVersion: v.pipe(v.string(), v.nonEmpty()), SecurityOptions: v.nullish(v.array(v.string()), []) }),
]);

/** The wanted engine, or the first that answers. */
export async function findEngine(wanted: EngineName | undefined): Promise<Engine> {
  const names = wanted ? [wanted] : ENGINES;
  const complaints: string[] = [];
  for (const name of names) {
    const program = findProgram(name);
    if (!program) continue;
    try {
      return { name, program, ...traitsOf(await runEngine(program, ["info", "--format", "{{json .}}"], 20_000)) };
    } catch (error) {
      complaints.push(`${name} is installed but not ready: ${messageOf(error)}`);
    }
  }
  if (complaints.length > 0) {
    throw new RimzError(
      "MISSING_DEPENDENCY",
      complaints.join("\n"),
      "start it (`systemctl start docker`, Docker Desktop or `podman machine start`), or use --isolation sandbox",
    );
  }
  throw new RimzError(
    "MISSING_DEPENDENCY",
    `docker isolation needs ${names.join(" or ")} on PATH`,
    "install it, such as with `apt install podman`, or use --isolation sandbox",
  );
}

export async function hasImage({ program }: Engine, { image }: Template): Promise<boolean> {
  return (await runEngine(program, ["images", "--quiet", image])) !== "";
}

export async function buildImage({ program }: Engine, { name, path, image }: Template): Promise<void> {
  try {
    await runEngine(program, ["build", "--tag", image, "--file", `${path}/Dockerfile`, path], BUILD_TIMEOUT_MS);
  } catch (error) {
    throw new RimzError(
      "ERROR",
      `the image of template \`${name}\` did not build:\n${messageOf(error)}`,
      `check the network and ${path}/Dockerfile`,
    );
  }
}

export async function runEngine(program: string, args: string[], timeoutMs?: number): Promise<string> {
  return (await runTool([program, ...args], { env: outsideAnyPane(), timeoutMs })).toString().trim();
}

/** For a command that always prints something. Podman exits 0 when SIGTERM cuts it short, as closing a pane does. */
export async function runEngineToEnd(program: string, args: string[]): Promise<string> {
  const answer = await runEngine(program, args);
  if (answer === "") throw new Error(`${program} ${args[0]} was cut short`);
  return answer;
}

function traitsOf(answer: string): Pick<Engine, "asUser" | "leavesUserNameless" | "seccomp"> {
  const parsed = v.safeParse(Info, JSON.parse(answer));
  if (!parsed.success) throw new Error("its daemon does not answer");
  const info = parsed.output;
  const user = ["--user", `${process.getuid?.()}:${process.getgid?.()}`];
  if ("host" in info) {
    const { rootless, seccompProfilePath } = info.host.security;
    return { asUser: rootless ? ["--userns", "keep-id", ...user] : user, seccomp: seccompProfilePath };
  }
  // Under rootless Docker, the container's root is the user.
  if (info.SecurityOptions.includes("name=rootless")) return { asUser: ["--user", "0:0"] };
  // With userns-remap, the user's id in a container is another one outside, which may not write the tree.
  const unmapped = info.SecurityOptions.includes("name=userns") ? ["--userns=host"] : [];
  return { asUser: [...unmapped, ...user], leavesUserNameless: true };
}
