import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect } from "../support/test.ts";
import { MODES, testIn } from "./confined.ts";

const FINGERPRINT = `cd "$ROOT"; git -C app for-each-ref refs/heads
  find app app-worktrees/sibling app-worktrees/t/.git home -type f \\
    -not -path '*/rimz-confined/*' -not -path '*/.rimz/isolation/*' -not -name rimz-isolation.json | sort | xargs cksum`;

describe.each(MODES)("the boundary of %s", (mode) => {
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
    tree.site.links = [join(world.repo, "cache")];
    const before = await world.sh(FINGERPRINT);

    const allowed = await tree.sh(`G=$REPO/.git; A=$G/worktrees/t
      for file in "$REPO/a.txt" "$REPO/new" "$TREES/sibling/a.txt" "$TREES/new" "$ROOT/home/.gitconfig" "$ROOT/home/new" \\
        "$ROOT/bin/claude" "$G/hooks/post-commit" "$G/config" "$G/HEAD" "$G/refs/heads/main" "$G/packed-refs" \\
        "$G/info/attributes" "$G/rimz/state" "$G/objects/info/alternates" "$G/worktrees/sibling/HEAD" \\
        "$A/rimz-worktree.json" "$A/config" "$A/hooks/post-commit" "$A/objects/info/alternates" \\
        .git cache/model cache/new /usr/new /rimz/bin/enter; do
        denied "echo x >> $file"
      done
      denied 'rm .git'
      denied 'mv .git elsewhere'
      denied 'mv "$A/objects" "$A/elsewhere"'
      denied 'git config core.fsmonitor evil'
      denied 'rm -f "$G"/objects/??/*'
      denied 'unshare --user true'
      git branch --force main "$(git commit-tree -m moved HEAD^{tree})"
      git branch --quiet --delete --force sibling
      for name in rimz-lease.json gitdir config.worktree; do echo evil > "$A/$name"; done
      cat cache/model`);

    expect(allowed).toBe("weights");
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
    const dial = `node -e 'require("net").connect(process.argv[1])' ${socket}`;
    await world.sh(dial);

    const allowed = await tree.sh(
      `for file in .ssh/id_ed25519 .codex/auth.json .local/share/keyrings/login .gitconfig; do
        denied "cat $ROOT/home/$file"; denied "cat ~/$file"
      done
      denied 'cat "$REPO/.env"'
      denied 'cat "$REPO/.git/config"'
      denied 'git config --list | grep "secre[t]"'
      denied 'grep -qa "hunter[2]" /proc/*/environ /proc/*/cmdline'
      denied "$(cat << 'END'
${dial}
END
      )"
      echo "$CLAUDE_TOKEN"`,
      {},
      {
        env: {
          AWS_SECRET_ACCESS_KEY: "hunter2",
          CLAUDE_TOKEN: "own",
          PATH: `${world.env.PATH}:${world.home}/.local/bin:${world.home}`,
        },
      },
    );
    room.close();

    expect(allowed).toBe("own");
  });

  test("hooks, scripts and submodules that the host's git trusts are read-only", async ({ world, tree }) => {
    await tree.outside(`git init -q "$ROOT/library"; commit "$ROOT/library" code one
      git submodule --quiet add "$ROOT/library" vendor/library; commit . tools/clean 'cat'
      git clone -q "$ROOT/library" own; git -C own config alias.mine status; git add own 2> /dev/null
      put tools/hooks/pre-commit 'echo ran > hook-ran'; chmod +x tools/hooks/pre-commit
      git config core.hooksPath tools/hooks; git config filter.tidy.clean 'sh tools/clean'`);

    const allowed = await tree.sh(`
      for file in tools/hooks/pre-commit tools/hooks/post-commit tools/clean vendor/library/.git "$(git rev-parse --git-dir)/modules/vendor/library/config"; do
        denied "echo x >> $file"
      done
      denied 'mv tools aside'; denied 'mv vendor aside'; denied 'mv vendor/library aside'
      git status > /dev/null; save tools/other; cat hook-ran vendor/library/code`);

    expect(allowed).toBe("ran\none");
    expect(await world.sh("git log -1 --format=%s t")).toBe("tools/other");
    expect(await tree.outside("git -C own config alias.mine")).toBe("status");
  });

  test("an inner repository cannot make the host's git run a command, then or later", async ({ world, tree }) => {
    const { ended } = await tree.start(`
      git init -q inner; cd inner; git config user.name A; git config user.email a@example.com; save work; cd ..
      git add inner 2> /dev/null; save with-inner
      git -C inner config core.fsmonitor "touch $ROOT/ran; false"
      printf '#!/bin/sh\\ntouch %s\\n' "$ROOT/ran" > inner/.git/hooks/post-commit; chmod +x inner/.git/hooks/post-commit
      mkdir pointed; cp -r inner/.git store; echo 'gitdir: ../store' > pointed/.git
      touch armed; await 'test -e leave'`);
    await expect.poll(() => tree.outside("test -e armed && git ls-files with-inner || true")).toBe("with-inner");
    await tree.outside("git status; touch leave");
    const { stderr } = await ended;

    expect(stderr).toContain("inner/.git/config");
    await tree.outside("git status; git -C pointed status; commit inner more text");
    expect(world.exists("ran")).toBe(false);
    expect(await tree.outside("git -C inner log --format=%s; git ls-files inner")).toBe("write more\nwork\ninner");
  });

  test("an inner repository's index cannot lead git to a repository that was never disarmed", async ({ tree }) => {
    const { stderr } = await tree.run(`git init -q inner; cd inner; mkdir -p xgit; echo x > xgit/file; git add xgit
      LC_ALL=C sed -i s/xgit/.git/ .git/index`);

    expect(stderr).toContain("inner/.git/index");
    expect(await tree.outside("git -C inner ls-files; cat inner/xgit/file")).toBe("x");
  });

  test("the supervisor never runs a filter that the agent could have written", async ({ world, tree }) => {
    await world.sh("git config filter.tidy.clean 'sh tidy.sh'; git config filter.tidy.required true");
    await tree.sh(
      `echo "touch $ROOT/ran 2> /dev/null; cat" > tidy.sh; echo '* filter=tidy' > .gitattributes; save one`,
    );

    expect(world.exists("ran")).toBe(false);
    expect(await world.sh("git show t:one")).toBe("one");
  });

  test("a rebase left with commands to run stays inside", async ({ world, tree }) => {
    await tree.sh(
      `save one; save two; git rebase --exec false --exec "touch $ROOT/ran" HEAD~2 > /dev/null 2>&1 || true`,
    );

    expect((await world.run("git", ["rebase", "--continue"], { cwd: tree.site.path })).stderr).toMatch(/no rebase/i);
    expect(world.exists("ran")).toBe(false);
    await tree.sh("git rebase --abort");
    expect(await tree.outside("git status --short --branch; git log -1 --format=%s")).toBe("## t\ntwo");
  });

  test("a program in the tree is never what the supervisor runs", async ({ world, tree }) => {
    const env = { PATH: `${world.tree("t", "bin")}:bin:${world.env.PATH}` };
    const script = `mkdir bin; printf '#!/bin/sh\\ntouch %s\\n' "$ROOT/ran" > bin/git; save one; chmod +x bin/git`;
    await tree.sh(script, {}, { env });

    expect(world.exists("ran")).toBe(false);
    expect(await world.sh("git log -1 --format=%s t")).toBe("one");
  });
});
