// Commits that are made in the object store alone.
import type { Git } from "../../git/run.ts";

export async function signsCommits(git: Git): Promise<boolean> {
  return (await git.ask(["config", "--type=bool", "commit.gpgSign"])) === "true";
}

/** Unlike `git commit`, the plumbing does not look at commit.gpgSign. */
export function commitTree(
  git: Git,
  snapshot: string,
  parents: string[],
  message: string,
  sign: boolean,
): Promise<string> {
  const args = ["commit-tree", ...(sign ? ["-S"] : []), ...parents.flatMap((parent) => ["-p", parent]), snapshot];
  return git.text(args, { input: `${message}\n` });
}

/** One commit on `parent` with the files of `head`. It has the first commit's author, and every message. */
export async function squashCommits(
  git: Git,
  head: string,
  parent: string,
  onto: string,
  sign: boolean,
): Promise<string> {
  const format = ["--no-show-signature", "--date=raw", "--format=%an%n%ae%n%ad%n%B", "-z"];
  const log = (...filter: string[]) =>
    git.fields(["log", "--reverse", ...format, ...filter, head, `^${parent}`, `^${onto}`, "--"]);
  const plain = await log("--no-merges");
  const [first, ...later] = (plain.length > 0 ? plain : await log()).map((entry) => {
    const [name = "", email = "", date = "", ...lines] = entry.split("\n");
    return { name, email, date, message: lines.join("\n").trim() };
  });
  if (!first) return parent;
  const others = later.filter(({ email }) => email !== first.email);
  const credits = new Set(others.map(({ name, email }) => `Co-authored-by: ${name} <${email}>`));
  const paragraphs = [first.message, ...later.map(({ message }) => `* ${message}`), [...credits].join("\n")];
  const env = { GIT_AUTHOR_NAME: first.name, GIT_AUTHOR_EMAIL: first.email, GIT_AUTHOR_DATE: first.date };
  return commitTree(git.with({ env }), `${head}^{tree}`, [parent], paragraphs.filter(Boolean).join("\n\n"), sign);
}
