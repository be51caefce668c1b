import fc from "fast-check";
import { seeded } from "../../support/seeded.ts";
import { expect, test } from "../../support/test.ts";

const CALLERS = 50;

/** A second caller in the same slot finds the first one's claim, and notes the clash. */
const JOB = `
mkdir "$ROOT/claim-$RIMZ_WORKTREE_NAME" || echo "$1" >> "$ROOT/clashes"
case $2 in
  commit) echo "$1" > "work-$1"; git add .; git commit -qm "$1" ;;
  edit) echo "$1" > "work-$1" ;;
esac
[ "$2" = idle ] || echo "work-$1" >> "$ROOT/written"
rmdir "$ROOT/claim-$RIMZ_WORKTREE_NAME"`;

test(
  "fifty callers, some killed, beside a running gc, never share a slot or lose work",
  { timeout: 900_000 },
  async ({ world }) => {
    world.config(`[pool]\nmax-trees = ${CALLERS}`);
    world.write("job.sh", JOB);
    const gc = world.rimz("gc", "--watch", "200ms");
    const caller = fc.record({
      work: fc.constantFrom("idle", "idle", "edit", "commit"),
      way: fc.constantFrom("run", "return", "force", "abandon"),
      killAfterMs: fc.option(fc.integer({ min: 0, max: 20_000 }), { freq: 2 }),
    });

    await Promise.all(
      fc.sample(caller, { ...seeded(2026), numRuns: CALLERS }).map(async ({ work, way, killAfterMs }, n) => {
        // The timeout is the fault under test: it kills rimz at whatever step it has reached.
        const rimz = (...args) => world.run("rimz", args, { timeout: killAfterMs ?? undefined, killSignal: "SIGKILL" });
        const job = [`${world.root}/job.sh`, `${n}`, work];
        if (way === "run") return rimz("run", "--", "sh", ...job);
        const got = await rimz("pool", "get", "--json");
        // Not `signal`: the kill can arrive just after rimz has finished.
        if (got.timedOut) return;
        expect(got.exitCode, got.stderr).toBe(0);
        const { name, path, lease } = JSON.parse(got.stdout);
        await world.run("sh", job, { cwd: path, env: { RIMZ_WORKTREE_NAME: name } });
        if (way === "abandon") return rimz("worktree", "lease", name, "--ttl", "1ms", "--if-lease-id", lease.id);
        return rimz("pool", "return", path, "--if-lease-id", lease.id, ...(way === "force" ? ["--force"] : []));
      }),
    );
    gc.kill("SIGTERM");
    expect((await gc).exitCode).toBe(0);

    for (const [n, { id }] of (await world.json("worktree", "restore")).restorable.entries())
      await world.json("worktree", "restore", id, "--as", `saved-${n}`);
    const written = world.read("written").trim().split("\n");
    expect(written.length).toBeGreaterThan(5);
    expect((await world.sh("find $TREES -name 'work-*' -exec basename {} ';'")).split("\n")).toEqual(
      expect.arrayContaining(written),
    );
    expect(world.read("clashes")).toBeUndefined();
  },
);
