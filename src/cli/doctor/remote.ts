// The two checks that use the network. Being offline is no fault of the machine's, so they only warn.
import { messageOf } from "../../base/errors.ts";
import { findHosting } from "../../forge/hosting.ts";
import { labelOf } from "../../forge/remote.ts";
import { chooseRemote, noRemote, ownRemotes, readBranches } from "../../git/branches.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { faultOf, type Finding, passed } from "./finding.ts";

const PATIENCE_MS = 10_000;

export async function checkRemotes({ repo }: Context): Promise<Finding> {
  const name = "origin";
  const branches = await readBranches(repo);
  const remotes = ownRemotes(branches);
  if (remotes.length === 0) {
    const { message, hint } = noRemote(branches, "--from-pr or the base `fresh`");
    return { name, level: "note", detail: message, fix: hint };
  }
  const reach = async (remote: string): Promise<Finding> => {
    try {
      await repo.git.text(["ls-remote", remote, "HEAD"], { timeoutMs: PATIENCE_MS });
      const { remote: address } = await findHosting(repo, remote);
      return passed(name, `${remote} (${address ? labelOf(address) : "on this machine"})`);
    } catch (error) {
      const fix = `run \`git fetch ${remote}\`, and store what it asks for`;
      return { name, level: "warning", detail: messageOf(error), fix };
    }
  };
  const findings = await Promise.all(remotes.map(reach));
  const reached = `${findings.map(({ detail }) => detail).join(" and ")}, reached without a prompt`;
  return findings.find(({ level }) => level === "warning") ?? passed(name, reached);
}

export async function checkForge({ repo }: Context): Promise<Finding> {
  const name = "forge";
  const chosen = chooseRemote(await readBranches(repo), "pull-requests");
  if (!chosen) return passed(name, "there is no remote to ask about");
  const hosting = await findHosting(repo, chosen);
  if (hosting.kind !== "askable" && hosting.kind !== "not-installed")
    return passed(name, `gh, tea and glab do not serve ${chosen}, so pull requests open review-only`);
  const { cli, remote } = hosting;
  if (hosting.kind === "not-installed") {
    const detail = `${cli.program} is not on PATH, so pull requests open review-only`;
    return { name, level: "warning", detail, fix: `install ${cli.program}, then run \`${cli.login(remote.host)}\`` };
  }
  return cli.checkLogin({ remote, name: chosen, cwd: repo.root, deadline: Date.now() + PATIENCE_MS }).then(
    () => passed(name, `${cli.program} is logged in to ${remote.host}`),
    (error: unknown) => faultOf(name, error, "warning"),
  );
}
