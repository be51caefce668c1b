// The two checks that use the network. Being offline is no fault of the machine's, so they only warn.
import { messageOf } from "../../base/errors.ts";
import { findOrigin } from "../../forge/origin.ts";
import { labelOf } from "../../forge/remote.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { faultOf, type Finding, passed } from "./finding.ts";

const PATIENCE_MS = 10_000;

export async function checkOrigin({ repo }: Context): Promise<Finding> {
  const name = "origin";
  const { kind, remote } = await findOrigin(repo);
  if (kind === "none") {
    const detail = "there is none, and --from-pr and the base `fresh` need one";
    return { name, level: "note", detail, fix: "git remote add origin URL" };
  }
  try {
    await repo.git.text(["ls-remote", "origin", "HEAD"], { timeoutMs: PATIENCE_MS });
    return passed(name, `${remote ? labelOf(remote) : "a repository on this machine"}, reached without a prompt`);
  } catch (error) {
    return {
      name,
      level: "warning",
      detail: messageOf(error),
      fix: "run `git fetch origin`, and store what it asks for",
    };
  }
}

export async function checkForge({ repo }: Context): Promise<Finding> {
  const name = "forge";
  const origin = await findOrigin(repo);
  if (origin.kind !== "askable" && origin.kind !== "not-installed")
    return passed(name, "gh, tea and glab do not serve origin, so pull requests open review-only");
  const { cli, remote } = origin;
  if (origin.kind === "not-installed") {
    const detail = `${cli.program} is not on PATH, so pull requests open review-only`;
    return { name, level: "warning", detail, fix: `install ${cli.program}, then run \`${cli.login(remote.host)}\`` };
  }
  return cli.checkLogin({ origin: remote, cwd: repo.root, deadline: Date.now() + PATIENCE_MS }).then(
    () => passed(name, `${cli.program} is logged in to ${remote.host}`),
    (error: unknown) => faultOf(name, error, "warning"),
  );
}
