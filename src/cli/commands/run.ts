import { userShell } from "../../agents/programs.ts";
import type { Finished } from "../../base/child/foreground.ts";
import { RimzError } from "../../base/errors.ts";
import { catchInterrupts } from "../../base/interrupts.ts";
import { exitCodeOf } from "../../base/processes.ts";
import { launch } from "../../launch/launch.ts";
import type { LaunchRequest } from "../../launch/request.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { findTree, requireIntact, type Tree } from "../../worktree/tree/trees.ts";
import { command } from "../command.ts";
import { inForeground, isPiped } from "../launch/flags.ts";
import { ISOLATION_FLAGS, isolationFlags, SLOT_FLAGS, slotRequest } from "../tree-flags.ts";
import { reclaimLines } from "../worktree/receipts.ts";
import { nameOrHere } from "../worktree/tree-arg.ts";

export default command({
  summary: "Run a command or a shell in a tree, or else in a slot of the pool that goes back however it ends",
  flags: {
    worktree: {
      describe: "Run in this tree, and leave it standing; with no name, the one that you stand in",
      value: "NAME",
      bare: true,
      alias: "w",
      complete: "tree",
    },
    ...SLOT_FLAGS,
    ...ISOLATION_FLAGS,
  },
  passthrough: "COMMAND...",
  examples: [
    ["rimz run -w auth -- npm test", "Test a tree, with its ports and its isolation"],
    ["rimz run -- npm test", "Test the current base in a warm tree"],
    ["rimz run", "A shell in a warm tree"],
  ],
  async run({ flags, passthrough, reporter, open }) {
    const [name = userShell(), ...args] = passthrough;
    const isShell = passthrough.length === 0;
    if (isShell && !process.stdin.isTTY && !isPiped())
      throw new RimzError(
        "USAGE",
        "`rimz run` needs a command, or a terminal for a shell",
        "put the command after --, as in: rimz run -- npm test",
      );
    if (flags.worktree !== undefined && (flags.base ?? flags.branch ?? flags["include-file"]) !== undefined)
      throw new RimzError(
        "USAGE",
        "--base, --branch and --include-file shape a slot, and -w takes none",
        "leave them out, or -w",
      );
    const tree = flags.worktree === undefined ? undefined : await existingTree(await open("read"), flags.worktree);

    // Signals are held from here on, so that none can come between taking the slot and giving it back.
    let interrupted: Finished | undefined;
    catchInterrupts((signal) => (interrupted = { exitCode: exitCodeOf(null, signal), output: "" }));
    const run = inForeground(reporter, { terminal: true, daemons: tree ? "spare" : "end" });
    const request: LaunchRequest = {
      spec: name,
      member: { name, role: undefined, program: { type: "literal" }, team: undefined },
      args,
      // A launch from within a tree follows its isolation, and leaves it standing.
      ...(tree ? { root: tree.path } : { tree: { ...slotRequest(flags), pool: true } }),
      isolation: isolationFlags(flags),
      headless: {
        hold: { holder: `rimz run ${name}`, holderKind: "run" },
        isVisit: tree !== undefined,
        async run(program) {
          if (isShell && program.confined && process.stdin.isTTY) throw needsPane(tree);
          return interrupted ?? run(program);
        },
      },
    };
    const outcome = await launch(request, reporter);
    if (outcome.type !== "finished") return;
    const { exitCode, reclaimed } = outcome;
    // A slot that simply went back is not news.
    if (reclaimed && (reclaimed.outcome !== "returned" || reclaimed.restorable))
      for (const line of reclaimLines(reclaimed)) reporter.say(line);
    return { exitCode };
  },
});

async function existingTree({ repo }: Context, name: string | true): Promise<Tree> {
  const tree = await findTree(repo, nameOrHere(repo, name === true ? undefined : name));
  requireIntact(tree);
  return tree;
}

function needsPane(tree: Tree | undefined): RimzError {
  return new RimzError(
    "USAGE",
    "a confined shell cannot share your terminal, since it could type into it",
    `open it in a pane, with \`rimz agents term ${tree ? `-w ${tree.name}` : "--pool"}\``,
  );
}
