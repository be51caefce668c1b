// What a confined program is handed, and what stays on the host.
import { join } from "node:path";
import { parse } from "smol-toml";
import { test as plainTest } from "vitest";
import { carriedSettings } from "../../src/sandbox/secrets/git-settings.ts";
import { privateEntriesIn } from "../../src/sandbox/secrets/system-files.ts";
import { describe, expect } from "../support/test.ts";
import { MODES, testIn } from "./confined.ts";
import { mockServer } from "./servers.ts";

const inSandbox = testIn("sandbox");
const SERVERS = { db: { env: { TOKEN: "hunter2" } } };

/** Runs a script as the kind's agent, through the built rimz. */
function launch(world, kind, script, isolation = "sandbox") {
  world.program(kind, `#!/bin/bash\n${script}\n`);
  return world.rimz("agents", kind, "go", "-p", "-w", isolation, "--isolation", isolation);
}

describe("an agent's copied settings", () => {
  inSandbox.for([
    [
      "claude",
      ".claude.json",
      { oauthAccount: { id: 1 }, primaryApiKey: "own", hasCompletedOnboarding: true },
      "mcpServers",
    ],
    ["claude", ".claude/.credentials.json", { claudeAiOauth: { accessToken: "own" } }, "mcpOAuth"],
    [
      "gemini",
      ".gemini/settings.json",
      { security: { auth: { selectedType: "oauth" } }, tools: { exclude: ["rm"] } },
      "mcpServers",
    ],
    [
      "opencode",
      ".config/opencode/opencode.json",
      { provider: { own: { options: { apiKey: "own" } } }, permission: { bash: "deny" } },
      "mcp",
    ],
  ])("%s's %s holds its login and no other token", async ([kind, file, login, key], { world }) => {
    const whole = JSON.stringify({ ...login, [key]: SERVERS, addedLater: "hunter2" });
    world.write(`home/${file}`, `// A comment\n${whole.replace(/}$/, ",}")}`);

    expect(JSON.parse((await launch(world, kind, `cat ~/${file}`)).stdout)).toEqual(login);
    expect((await launch(world, kind, `cat ~/${file}`, "host")).stdout).toContain("hunter2");
  });

  inSandbox("codex keeps its provider and this project's trust, and reaches its local model", async ({ world }) => {
    const model = await mockServer("model");
    const own = `model_provider = "local"\nmodel_context_window = 1000
      [model_providers.local]\nbase_url = "http://${model.host}/v1"
      [projects."${world.repo}"]\ntrust_level = "trusted"
      [shell_environment_policy]\ninherit = "core"\n`;
    world.write(
      "home/.codex/config.toml",
      `${own}set = { TOKEN = "hunter2" }\n[mcp_servers.db]\nargs = ["hunter2"]\n[projects."/hunter2"]\ntrust_level = "trusted"\n`,
    );

    const { stdout } = await launch(world, "codex", `cat ~/.codex/config.toml; curl -sf ${model.host} >&2`);
    expect(parse(stdout)).toEqual(parse(`${own}[projects."${world.tree("sandbox")}"]\ntrust_level = "trusted"`));
    expect(model.requests).toBe(1);
    expect((await launch(world, "codex", "cat ~/.codex/config.toml", "host")).stdout).toContain("hunter2");
  });

  inSandbox("a kind of the user's gets no more of the same file, but for the keys that it adds", async ({ world }) => {
    world.config(`[agents.kinds.mine]\nheadless = []\ncredential-files = ["~/.claude.json"]
      credential-keys = { "~/.claude.json" = ["mcpServers.docs"] }`);
    const projects = {
      [world.repo]: { hasTrustDialogAccepted: true, mcpServers: SERVERS },
      "/other": { mcpServers: SERVERS },
    };
    world.write(
      "home/.claude.json",
      JSON.stringify({ userID: "me", projects, mcpServers: { ...SERVERS, docs: { url: "u" } } }),
    );

    expect(JSON.parse((await launch(world, "mine", "cat ~/.claude.json")).stdout)).toEqual({
      userID: "me",
      projects: {
        [world.repo]: { hasTrustDialogAccepted: true },
        [world.tree("sandbox")]: { hasTrustDialogAccepted: true },
      },
      mcpServers: { docs: { url: "u" } },
    });
  });

  inSandbox("a file that cannot be read stops the launch, and is not quoted", async ({ world }) => {
    world.write("home/.claude.json", '{"mcpServers": hunter2');
    const { exitCode, stdout, stderr } = await launch(world, "claude", "echo ran");

    expect([exitCode === 0, stdout]).toEqual([false, ""]);
    expect(stderr).toContain("~/.claude.json is not a JSON table");
    expect(stderr).not.toContain("hunter2");
  });
});

plainTest.for([
  ["https://me:hunter2@example.com/a.git", "https://example.com/a.git"],
  ["HTTPS://hunter2@example.com:8443/@scope/a", "HTTPS://example.com:8443/@scope/a"],
  ["https://me:hun/t'er@2@example.com/a", "https://example.com/a"],
  ["https://example.com/a?private_token=hunter2", "https://example.com/a"],
  ["hg::ftps://me:hunter2@example.com/a", "hg::ftps://example.com/a"],
  ["ssh://git:hunter2@example.com:22/a", "ssh://git@example.com:22/a"],
  ["git@example.com:a/b.git", "git@example.com:a/b.git"],
  ["ext::helper hunter2", undefined],
])("the remote %s is %s inside", ([url, inside]) => {
  expect(carriedSettings([["remote.origin.url", url]])[0]?.[1]).toBe(inside);
});

plainTest("a filter that loses its secret fails, and is not passed over", () => {
  expect(carriedSettings([["filter.seal.clean", "seal --password=hunter2"]])).toEqual([
    ["filter.seal.required", "true"],
  ]);
  expect(carriedSettings([["filter.seal.clean", "seal %f"]])).toEqual([["filter.seal.clean", "seal %f"]]);
});

describe.each(MODES)("in %s", (mode) => {
  const test = testIn(mode);

  test("no token of git's config is readable, in a submodule's either", async ({ world, tree }) => {
    await tree.outside(`git init -q "$ROOT/inner"; commit "$ROOT/inner" code deep
      git init -q "$ROOT/library"; git -C "$ROOT/library" submodule --quiet add "$ROOT/inner" inner
      commit "$ROOT/library" code one; git submodule --quiet add "$ROOT/library" vendor/library
      git submodule --quiet update --init --recursive
      git clone -q "$ROOT/inner" own; git add own 2> /dev/null; git commit -qm submodules
      url=https://me:hunter2@example.invalid/app.git
      for folder in . vendor/library vendor/library/inner own; do (cd $folder
        for key in remote.origin.url remote.origin.pushurl branch.t.remote submodule.x.url lfs.url diff.x.textconv; do
          git config $key $url; done
        for key in url.$url.insteadOf remote.$url.fetch; do git config $key x; done
        for key in http.extraHeader credential.helper merge.x.token; do git config $key hunter2; done
        echo $url | tee -a "$(git rev-parse --git-path logs/HEAD)" > "$(git rev-parse --git-path FETCH_HEAD)")
      done`);

    await tree.expectDenied([
      ...[".", "vendor/library", "vendor/library/inner", "own"].flatMap((folder) => [
        `git -C ${folder} config --list | grep hunter2`,
        `grep -rq hunter2 "$(git -C ${folder} rev-parse --absolute-git-dir)"`,
      ]),
      'grep -rqs hunter2 "$REPO/.git"',
    ]);
    expect(
      await tree.sh("git status --short; git -C vendor/library/inner show HEAD:code; git -C own remote get-url origin"),
    ).toBe("deep\nhttps://example.invalid/app.git");

    const { ended } = await tree.start(`touch running; await 'git -C vendor/library log | grep later'
      git -C vendor/library status --short; grep -rls hunter2 "$REPO/.git" || :`);
    await expect.poll(() => world.exists(world.tree("t", "running"))).toBe(true);
    await tree.outside(
      "git -C vendor/library config remote.new.url https://hunter2@example.invalid; commit vendor/library later x",
    );
    expect(await ended).toMatchObject({ exitCode: 0, stdout: "" });
  });

  test("a write in the tree never reaches a host file that is hard-linked there", async ({ world, tree }) => {
    const install = `mkdir -p node_modules/closed; ln ~/store/* node_modules; ln ~/store/tool node_modules/closed/tool
      ln ~/store/index.js node_modules/$'odd\\n\\xff'; chmod 555 node_modules/closed`;
    const poison = 'for file in node_modules/{index.js,odd*,closed/tool}; do echo poisoned >> "$file"; done';
    await tree.outside(`put ~/store/index.js sound; put ~/store/tool sound; chmod 755 ~/store/tool; touch -t 200102030405 ~/store/*
      ${install}; put local/built x; ln local/built local/alias`);

    expect(await tree.sh(`stat -c '%a %Y' node_modules/tool; stat -c %h local/built; ${poison}`)).toBe(
      `${await world.sh("stat -c '%a %Y' ~/store/tool")}\n2`,
    );
    expect(await tree.outside("cat ~/store/* node_modules/index.js; chmod 755 node_modules/closed")).toBe(
      "sound\nsound\nsound\npoisoned",
    );

    await tree.unconfined(`${install}; ${poison}; chmod 755 node_modules/closed`);
    expect(await world.sh("grep -l poisoned ~/store/* | wc -l")).toBe("2");
  });

  test("a hard link that the host makes while a program runs is replaced too", async ({ world, tree }) => {
    const { ended } = await tree.start(`touch running; await 'test "$(stat -c %h late)" = 1'; echo poisoned > late`);
    await expect.poll(() => world.exists(world.tree("t", "running"))).toBe(true);
    await tree.outside("put ~/late sound; ln ~/late late");
    await ended;

    expect(await tree.outside("cat ~/late late")).toBe("sound\npoisoned");
  });

  test("a bare repository that an agent made is disarmed, and the user's own is left", async ({ world, tree }) => {
    const arm = `git init -q --bare made; git -C made config alias.look "!touch $ROOT/ran"`;
    await tree.outside("git init -q --bare fixture; git -C fixture config alias.mine version");
    expect((await tree.run(arm)).stderr).toContain("made/config");

    await tree.outside("git -C made look 2> /dev/null || git -C fixture mine");
    expect(world.exists("ran")).toBe(false);
    await tree.unconfined(`${arm}; git -C made look`);
    expect(world.exists("ran")).toBe(true);
  });
});

inSandbox("a project on PATH shows its programs and not its secrets", async ({ world, tree }) => {
  const secrets =
    `tool/.env tool/.git/config tool/.npmrc tool/api/.env.local tool/secrets.json tool/config/credentials.yml
    tool/deploy.pem tool/prod.env tool/notes tool/site.json tool/only/site.yml other/bin/.env other/lib/deep/.netrc other/.env`.split(
      /\s+/,
    );
  await world.sh(`mkdir ~/code; cd ~/code; git init -q tool; put tool/.gitignore $'site.*\\ndist/'
    put tool/dist/words.json one; for file in ${secrets.join(" ")}; do put $file "# hunter2"; done; chmod 600 tool/notes
    put tool/api/words.sh "cat $PWD/tool/dist/words.json"; put tool/token '. "$(dirname "$0")/api/words.sh"'; ln -s token tool/linked
    ln -s .env tool/settings; put ~/private hunter2; ln -s ~/private tool/private
    git init -q other; echo '[broken' > other/.git/config; put other/lib/words.sh 'echo two'; put other/bin/other '. "$(dirname "$0")/../lib/words.sh"'
    put tool/.own/bin/third 'echo three'; chmod +x tool/token other/bin/other tool/.own/bin/third`);
  const code = join(world.home, "code");
  const env = {
    PATH: [world.env.PATH, ...["tool", "other/bin", "tool/.own/bin"].map((it) => join(code, it))].join(":"),
  };

  expect(await tree.sh("linked; other; third", {}, { env })).toBe("one\ntwo\nthree");
  await tree.expectDenied(
    [...secrets, "tool/settings", "tool/private"].map((file) => `grep hunter2 ${code}/${file}`),
    { env },
  );

  const { ended } = await tree.start(
    `touch running; await 'git log | grep saved'; grep -rls hunter2 ${code} || :`,
    {},
    { env },
  );
  await expect.poll(() => world.exists(world.tree("t", "running"))).toBe(true);
  await tree.outside(
    `(cd ${code}/tool; put .new hunter2; mv .new .env; put .later hunter2; rm linked api/.env.local); commit . saved x`,
  );
  expect(await ended).toMatchObject({ exitCode: 0, stdout: "" });

  tree.settings["read-only"] = [join(code, "tool/.npmrc")];
  expect(await tree.sh(`cat ${code}/tool/.npmrc`, {}, { env })).toBe("# hunter2");
});

inSandbox("a file of git's config that is shown has no token in it", async ({ world, tree }) => {
  world.write("bin/gitconfig", '[url "https://hunter2@example.invalid/"]\ninsteadOf = x\n[http]\nsslVerify = true\n');
  await world.sh('git config --global include.path "$ROOT/bin/gitconfig"');

  await tree.expectDenied(['grep hunter2 "$ROOT/bin/gitconfig"']);
  expect(await tree.sh('git config --file "$ROOT/bin/gitconfig" --list')).toBe("http.sslverify=true");
});

inSandbox("what is closed to other users is found, for root's sandbox to hide", async ({ world }) => {
  await world.sh(
    "cd; umask 022; put etc/open x; put etc/app/key x; put etc/closed/x x; chmod 640 etc/app/key; chmod 700 etc/closed",
  );
  const etc = join(world.home, "etc");

  expect(privateEntriesIn(etc).sort()).toEqual([join(etc, "app/key"), join(etc, "closed")]);
});

inSandbox("one tree cannot write another's cache, unless they are set to share it", async ({ world }) => {
  world.program("claude", '#!/bin/bash\nls "$XDG_CACHE_HOME"; touch "$XDG_CACHE_HOME/from-$RIMZ_WORKTREE_NAME"\n');
  const seenBy = async (name) =>
    (await world.rimz("agents", "claude", "go", "-p", "-w", name, "--isolation", "sandbox")).stdout;
  expect([await seenBy("a"), await seenBy("b")]).toEqual(["", ""]);

  world.config("[isolation]\nshared-cache = true");
  expect([await seenBy("c"), await seenBy("d")]).toEqual(["", "from-c"]);
});
