import { expect, test } from "vitest";
import { pullRequestNumber } from "../../src/forge/reference.ts";
import { parseRemote, siblingOf } from "../../src/forge/remote.ts";

test.for([
  ["https://github.com/acme/app", "https://github.com/guest/fork"],
  ["https://user:secret@GitHub.com:443/acme/app.git/", "https://user:secret@GitHub.com:443/guest/fork.git/"],
  ["git@github.com:acme/app.git", "git@github.com:guest/fork.git"],
  ["ssh://git@ssh.github.com:443/acme/app.git", "ssh://git@ssh.github.com:443/guest/fork.git"],
])("%s names a repository, and its forks are reached the same way", ([url, forkUrl]) => {
  expect(parseRemote(url)).toEqual({ url, host: "github.com", path: "acme/app" });
  expect(siblingOf(parseRemote(url), "guest/fork").url).toBe(forkUrl);
});

test.for(["/srv/app.git", "../app", "./a:b", "file:///srv/app.git", "ext::program"])("%s is on no host", (url) => {
  expect(parseRemote(url)).toBeUndefined();
});

test.for(["../app", "a/b c", "a/b\n", "", "a//b", "x@other.example:a/b"])("%j is no fork's path", (path) => {
  expect(siblingOf(parseRemote("git@github.com:acme/app.git"), path)).toBeUndefined();
});

const origin = parseRemote("git@forge.example:group/team/app.git");

test.for([
  "42",
  " #42\r\n",
  "!42",
  "https://forge.example/group/team/app/pull/42",
  "https://forge.example:3000/Group/Team/App/pulls/42/files?style=split#top",
  "https://forge.example/group/team/app/-/merge_requests/42/diffs",
])("%j is pull request 42", (written) => {
  expect(pullRequestNumber(written, origin)).toBe(42);
});

test.for([
  "0",
  "-1",
  "4 2",
  "1e3",
  "https://forge.example/group/team/app/issues/42",
  "https://forge.example/group/team/other/pull/42",
  "https://forge.example.org/group/team/app/pull/42",
  "https://forge.example@other.example/group/team/app/pull/42",
])("%j is refused", (written) => {
  expect(() => pullRequestNumber(written, origin)).toThrow(expect.objectContaining({ code: "USAGE" }));
});
