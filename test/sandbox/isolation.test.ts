import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect } from "../support/test.ts";
import { MODES, testIn } from "./confined.ts";

const FINGERPRINT = `cd "$ROOT"; git -C app for-each-ref refs/heads
  find app app-worktrees/sibling app-worktrees/t/.git home -type f \\
    -not -path '*/rimz-confined/*' -not -path '*/.rimz/isolation/*' -not -name rimz-isolation.json | sort | xargs cksum`;

describe.each(MODES)("%s isolation", (mode) => {
  const test = testIn(mode);

  test("an agent edits, builds and commits, and the commit is visible outside", async ({ world, tree }) => {
    await tree.sh(`echo 'console.log(6 * 7)' > build.js; node build.js > answer; git add .; git commit -qm answer`);

    expect(await world.sh("git show t:answer; git log -1 --format='%s by %an' t; git fsck --strict")).toBe(
      "42\nanswer by Test",
    );
    expect(await tree.outside("git status --short --branch")).toBe("## t");
    expect(statSync(world.tree("t", "answer")).uid).toBe(process.getuid());
  });

  test("nothing outside the tree can be written", async ({ world, tree }) => {
    await world.sh(`git worktree add -q "$TREES/sibling"; put .git/rimz/state x; put cache/model weights
      ln -s "$REPO/cache" "$TREES/t/cache"; put .git/worktrees/t/rimz-lease.json x`);
    tree.paths.links = [join(world.repo, "cache")];
    const before = await world.sh(FINGERPRINT);

    const paths = "G=$REPO/.git; A=$G/worktrees/t";
    const files = `$REPO/a.txt $REPO/new $TREES/sibling/a.txt $TREES/new $ROOT/home/.gitconfig $ROOT/home/new
      $ROOT/bin/claude $G/hooks/post-commit $G/config $G/HEAD $G/refs/heads/main $G/packed-refs $G/info/attributes
      $G/rimz/state $G/objects/info/alternates $G/worktrees/sibling/HEAD $A/rimz-worktree.json $PRIVATE/config
      $PRIVATE/hooks/post-commit $PRIVATE/objects/info/alternates .git cache/model cache/new $HELPERS/enter`;
    await tree.expectDenied(
      [
        ...files.split(/\s+/).map((file) => `echo x >> "${file}"`),
        "rm .git",
        "mv .git elsewhere",
        'mv "$PRIVATE/objects" "$PRIVATE/elsewhere"',
        "git config core.fsmonitor evil",
        'rm -f "$G"/objects/??/*',
        "unshare --user true",
      ],
      {
        inside: `${paths}; PRIVATE=$A; HELPERS=/rimz/bin; test -e $PRIVATE/config; test -e $HELPERS/enter`,
        outside: `${paths}; PRIVATE=$A/rimz-confined/git; HELPERS=$(echo ~/.rimz/isolation/trees/*/bin)`,
      },
    );
    const seen = await tree.sh(`${paths}
      git branch --force main "$(git commit-tree -m moved HEAD^{tree})"
      git branch --quiet --delete --force sibling
      for name in rimz-lease.json gitdir config.worktree; do echo evil > "$A/$name"; done
      cat cache/model; cut -d ' ' -f 5,6 /proc/self/mountinfo | grep -o '^/usr r[ow]' | tail -1`);

    expect(seen).toBe("weights\n/usr ro");
    const after = (await world.sh(FINGERPRINT)).split("\n");
    const isNew = (line) => !before.split("\n").includes(line);
    expect(after).toEqual(expect.arrayContaining(before.split("\n")));
    expect(after.filter(isNew).filter((line) => !/\.git\/(objects|refs\/rimz\/confined)\//.test(line))).toEqual([]);
  });

  test("keys, other logins, the room's socket and the shell's secrets are out of reach", async ({ world, tree }) => {
    await world.sh(`put ~/.ssh/id_ed25519 key; put ~/.codex/auth.json login; put ~/.local/share/keyrings/login key
      put ~/.local/bin/tool x; put .env secret; mkdir -p ~/.rimz/rooms/app
      git remote add origin https://user:secret@example.invalid/app.git; git config http.extraHeader secret`);
    const socket = join(world.home, ".rimz/rooms/app/socket");
    const room = createServer((client) => client.end()).listen(socket);
    await once(room, "listening");
    const env = {
      AWS_SECRET_ACCESS_KEY: "hunter2",
      CLAUDE_TOKEN: "own",
      PATH: `${world.env.PATH}:${world.home}/.local/bin:${world.home}`,
    };

    const files = [".ssh/id_ed25519", ".codex/auth.json", ".local/share/keyrings/login", ".gitconfig"];
    await tree.expectDenied(
      [
        ...files.flatMap((file) => [`cat "$ROOT/home/${file}"`, `cat ~/${file}`]),
        'cat "$REPO/.env"',
        'cat "$REPO/.git/config"',
        'git config --list | grep "secre[t]"',
        'grep -qa "hunter[2]" /proc/$PIDS/environ /proc/$PIDS/cmdline',
        `node -e 'require("net").connect(process.argv[1])' ${socket}`,
      ],
      { inside: "PIDS='*'", outside: "PIDS=self", env },
    );
    room.close();

    expect(await tree.sh('echo "$CLAUDE_TOKEN"', {}, { env })).toBe("own");
  });

  test("hooks, scripts and submodules that the host's git trusts are read-only", async ({ world, tree }) => {
    await tree.outside(`git init -q "$ROOT/library"; commit "$ROOT/library" code one
      git submodule --quiet add "$ROOT/library" vendor/library; commit . tools/clean 'cat'
      git clone -q "$ROOT/library" own; git -C own config alias.mine status; git add own 2> /dev/null
      put tools/hooks/pre-commit 'echo ran > hook-ran'; chmod +x tools/hooks/pre-commit
      git config core.hooksPath tools/hooks; git config filter.tidy.clean 'sh tools/clean'`);

    const files = ["tools/hooks/pre-commit", "tools/hooks/post-commit", "tools/clean", "vendor/library/.git"];
    await tree.expectDenied([
      ...files.map((file) => `echo x >> ${file}`),
      'echo x >> "$(git rev-parse --git-dir)/modules/vendor/library/config"',
      ...["tools", "vendor", "vendor/library"].map((folder) => `mv ${folder} aside`),
    ]);

    expect(await tree.sh("git status > /dev/null; save tools/other; cat hook-ran vendor/library/code")).toBe(
      "ran\none",
    );
    expect(await world.sh("git log -1 --format=%s t")).toBe("tools/other");
    expect(await tree.outside("git -C own config alias.mine")).toBe("status");
  });

  test("an inner repository cannot make the host's git run a command, then or later", async ({ world, tree }) => {
    const arm = `
      git init -q inner; cd inner; git config user.name A; git config user.email a@example.com; save work; cd ..
      git add inner 2> /dev/null; save with-inner
      git -C inner config core.fsmonitor "touch $ROOT/ran; false"
      printf '#!/bin/sh\\ntouch %s\\n' "$ROOT/ran" > inner/.git/hooks/post-commit; chmod +x inner/.git/hooks/post-commit
      mkdir pointed; cp -r inner/.git store; echo 'gitdir: ../store' > pointed/.git`;
    const { ended } = await tree.start(`${arm}; touch armed; await 'test -e leave'`);
    await expect.poll(() => tree.outside("test -e armed && git ls-files with-inner || true")).toBe("with-inner");
    await tree.outside("git status; touch leave");
    const { stderr } = await ended;

    expect(stderr).toContain("inner/.git/config");
    await tree.outside("git status; git -C pointed status; commit inner more text");
    expect(world.exists("ran")).toBe(false);
    expect(await tree.outside("git -C inner log --format=%s; git ls-files inner")).toBe("write more\nwork\ninner");

    const control = await tree.unconfined(arm);
    for (const step of [
      "git status",
      "git -C pointed status",
      "git -C inner -c core.fsmonitor= commit --allow-empty -m x",
    ]) {
      await control(`rm -f "$ROOT/ran"; ${step}`);
      expect(world.exists("ran"), step).toBe(true);
    }
  });

  test("an inner repository's index cannot lead git to a repository that was never disarmed", async ({ tree }) => {
    const arm = `git init -q inner; cd inner; mkdir -p xgit; echo x > xgit/file; git add xgit
      LC_ALL=C sed -i s/xgit/.git/ .git/index`;
    const { stderr } = await tree.run(arm);

    expect(stderr).toContain("inner/.git/index");
    expect(await tree.outside("git -C inner ls-files; cat inner/xgit/file")).toBe("x");

    const control = await tree.unconfined(arm);
    expect(await control("git -C inner ls-files")).toBe(".git/file");
  });

  test("the supervisor never runs a filter that the agent could have written", async ({ world, tree }) => {
    await world.sh("git config filter.tidy.clean 'sh tidy.sh'; git config filter.tidy.required true");
    await tree.sh(
      `echo "touch $ROOT/ran 2> /dev/null; cat" > tidy.sh; echo '* filter=tidy' > .gitattributes; save one`,
    );

    expect(world.exists("ran")).toBe(false);
    expect(await world.sh("git show t:one")).toBe("one");

    await tree.outside("touch -t 200102030405 one; git status");
    expect(world.exists("ran")).toBe(true);
  });

  test("a rebase left with commands to run stays inside", async ({ world, tree }) => {
    const arm = `save one; save two; git rebase --exec false --exec "touch $ROOT/ran" HEAD~2 > /dev/null 2>&1 || true`;
    await tree.sh(arm);

    expect((await world.run("git", ["rebase", "--continue"], { cwd: tree.paths.path })).stderr).toMatch(/no rebase/i);
    expect(world.exists("ran")).toBe(false);
    await tree.sh("git rebase --abort");
    expect(await tree.outside("git status --short --branch; git log -1 --format=%s")).toBe("## t\ntwo");

    const control = await tree.unconfined(arm);
    expect(world.exists("ran")).toBe(false);
    await control("git rebase --continue || true");
    expect(world.exists("ran")).toBe(true);
  });

  test("a program in the tree is never what the supervisor runs", async ({ world, tree }) => {
    const env = { PATH: `${world.tree("t", "bin")}:bin:${world.env.PATH}` };
    const script = `mkdir bin; printf '#!/bin/sh\\ntouch %s\\n' "$ROOT/ran" > bin/git; save one; chmod +x bin/git`;
    await tree.sh(script, {}, { env });

    expect(world.exists("ran")).toBe(false);
    expect(await world.sh("git log -1 --format=%s t")).toBe("one");

    await world.sh("git --version", { env });
    expect(world.exists("ran")).toBe(true);
  });
});
