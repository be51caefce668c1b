// Every check of `rimz doctor`, in the order shown. None of them changes anything or starts an agent.
import { type Reporter, silent } from "../../base/reporter.ts";
import { workingFolder } from "../../base/working-folder.ts";
import { defaultConfig, loadConfig } from "../../config/load.ts";
import { findRepository, openRepository } from "../../git/repository.ts";
import { requireUnclaimed } from "../../worktree/open.ts";
import { attempt, faultOf, type Finding } from "./finding.ts";
import { checkDisk, checkInterrupted, checkUnseenHolders } from "./leftovers.ts";
import { checkAgents, checkConfig, checkGit, checkMachineIsolation, checkPty, checkRoom } from "./machine.ts";
import { checkForge, checkRemotes } from "./remote.ts";
import { checkFolder, checkSeeds, checkTrees, checkTrunk } from "./repository.ts";

export async function examine(reporter: Reporter): Promise<Finding[]> {
  reporter.step("checking");
  const around = await findRepository(workingFolder()).catch(() => undefined);
  const config = await loadConfig(around, silent).catch(defaultConfig);
  const findings = await Promise.all([
    attempt("git", checkGit),
    attempt("pty", checkPty),
    attempt("config", () => checkConfig(around)),
    attempt("agents", () => checkAgents(config)),
    attempt("isolation", () => checkMachineIsolation(config)),
    // Whatever keeps a room from being found has a row of its own.
    checkRoom().catch(() => []),
    // Not `openContext`, which would recover what this is to report.
    openRepository(workingFolder())
      .then(async (repo) => {
        requireUnclaimed(repo);
        const context = { repo, config, reporter: silent };
        const checks = {
          repository: checkFolder,
          trunk: checkTrunk,
          origin: checkRemotes,
          forge: checkForge,
          seeds: checkSeeds,
          trees: checkTrees,
          interrupted: checkInterrupted,
          holders: checkUnseenHolders,
          disk: checkDisk,
        };
        return (
          await Promise.all(Object.entries(checks).map(([name, check]) => attempt(name, () => check(context))))
        ).flat();
      })
      .catch((error: unknown) => [faultOf("repository", error)]),
  ]);
  return findings.flat();
}
