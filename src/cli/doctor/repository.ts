import { accessSync, constants } from "node:fs";
import { dirname, join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { entryAt, findProgram } from "../../base/files.ts";
import { lockOwner } from "../../base/lock.ts";
import { shortPath } from "../../base/paths.ts";
import { silent } from "../../base/reporter.ts";
import { plural, shellLine } from "../../base/text.ts";
import { findTrunk } from "../../git/branches.ts";
import type { Repository } from "../../git/repository.ts";
import { chooseIsolation, type IsolationChoice, labelIsolation, readIsolation } from "../../sandbox/choice.ts";
import { broken, incomplete } from "../../worktree/gate/reasons.ts";
import { resolveBase } from "../../worktree/register/base.ts";
import { INCLUDE_FILE } from "../../worktree/seed/manifest.ts";
import { planSeeds } from "../../worktree/seed/plan.ts";
import { untrackedIn } from "../../worktree/seed/source.ts";
import { findUnseeded } from "../../worktree/seed/unseeded.ts";
import { locksIn } from "../../worktree/sync/detect.ts";
import { type Context, treeLockPath } from "../../worktree/tree/context.ts";
import { treePath } from "../../worktree/tree/folder.ts";
import { readLease } from "../../worktree/tree/leases.ts";
import { conditionOf, type ListedTree, listTrees } from "../../worktree/tree/trees.ts";
import { fileList } from "../worktree/receipts.ts";
import { attempt, editCommand, type Finding, passed } from "./finding.ts";
import { checkChoice } from "./machine.ts";

export function checkFolder(context: Context): Finding[] {
  const { repo, config } = context;
  const folder = dirname(treePath(repo, config, "tree"));
  let existing = folder;
  while (!entryAt(existing)) existing = dirname(existing);
  try {
    accessSync(`${existing}/`, constants.W_OK);
  } catch {
    const fix = "rimz config set agents.worktree.dir '~/worktrees/{repo}'";
    throw new RimzError(
      "INVALID_CONFIG",
      `trees cannot be made in ${folder}: ${existing} is not a writable folder`,
      fix,
    );
  }
  return [
    passed("repository", `${shortPath(repo.root)}, with trees in ${shortPath(folder)}`),
    ...checkManagers(context),
  ];
}

export async function checkTrunk(context: Context): Promise<Finding> {
  const { label } = await resolveBase(context, { noFetch: true });
  const trunk = await findTrunk(context.repo);
  if (trunk) return passed("trunk", `${trunk.name}; new trees start from ${label}`);
  throw new RimzError("NOT_FOUND", "there is no branch that work could land on", "git switch --create main");
}

export async function checkSeeds(context: Context): Promise<Finding[]> {
  const name = "seeds";
  const warnings: string[] = [];
  const reporter = { ...silent, warn: (message: string) => warnings.push(message) };
  const { source, copies, links } = await planSeeds({ ...context, reporter });
  const visible = new Set(copies.length > 0 ? await untrackedIn(source, "--exclude-standard") : []);
  const exposed = copies.filter((path) => visible.has(path));

  const findings = warnings.map((detail): Finding => {
    const manifest = join(source, detail.split(":")[0] ?? INCLUDE_FILE);
    return { name, level: "warning", detail, fix: editCommand(manifest) };
  });
  if (exposed.length > 0) {
    const patterns = exposed.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
    findings.push({
      name,
      level: "failure",
      detail: `git does not ignore ${fileList(exposed)} from ${INCLUDE_FILE}, so every new tree would be dirty`,
      // The first newline is for a file that does not end with one.
      fix: `${shellLine(["printf", "%s\\n", "", ...patterns])} >> ${shellLine([join(source, ".gitignore")])}`,
    });
  }
  const unseeded = await findUnseeded(context.repo);
  if (unseeded)
    findings.push({ name, level: "note", detail: `${unseeded.detail}: \`${unseeded.fix}\``, fix: unseeded.fix });
  const summary = `${plural(copies.length, "file")} to copy, ${plural(links.length, "path")} to link`;
  return findings.length > 0 ? findings : [passed(name, summary)];
}

export async function checkTrees({ repo, config }: Context): Promise<Finding[]> {
  const trees = listTrees(repo);
  const choices = new Map<string, IsolationChoice>();
  const faults = await Promise.all(
    trees.map((tree) =>
      attempt(`tree ${tree.name}`, () => {
        // Reading a damaged record throws.
        readLease(tree);
        const choice = readIsolation(tree.adminDir);
        if (choice && choice.mode !== "host") choices.set(labelIsolation(choice), choice);
        return lockOwner(treeLockPath(repo, tree.name)) === undefined ? faultsOf(repo, tree) : [];
      }),
    ),
  );
  choices.delete(labelIsolation(chooseIsolation({}, config.isolation)));
  return [
    ...(faults.flat().length > 0 ? faults.flat() : [passed("trees", `${plural(trees.length, "tree")}, none broken`)]),
    ...(await Promise.all([...choices.values()].map((choice) => checkChoice(choice, config)))),
  ];
}

function faultsOf(repo: Repository, tree: ListedTree): Finding[] {
  const condition = conditionOf(tree);
  const faults: { detail: string; fix: string }[] = [...broken(repo, tree, condition), ...incomplete(tree)];
  if (faults.length === 0 && condition === "missing")
    faults.push({ detail: `is gone from ${tree.path}`, fix: shellLine(["rimz", "worktree", "remove", tree.name]) });
  return faults.map(({ detail, fix }) => ({ name: `tree ${tree.name}`, level: "failure", detail, fix }));
}

function checkManagers({ repo, config }: Context): Finding[] {
  return (config.agents.worktree.sync ? locksIn(repo.root) : []).map(({ manager: { program }, file }) => {
    if (findProgram(program)) return passed("sync", `${file}, with ${program}`);
    const fix = `install ${program}, or run \`rimz config set agents.worktree.sync false\``;
    return { name: "sync", level: "failure", detail: `${file} needs ${program}, which is not on PATH`, fix };
  });
}
