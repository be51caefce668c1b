import { expect, test } from "vitest";
import { parseReference, remoteOfPage } from "../../src/forge/reference.ts";
import { parseRemote, siblingOf } from "../../src/forge/remote.ts";

test.for([
  ["https://github.com/acme/app", "https://github.com/guest/fork"],
  ["https://user:secret@GitHub.com:443/acme/app.git/", "https://user:secret@GitHub.com:443/guest/fork.git/"],
  ["git@github.com:acme/app.git", "git@github.com:guest/fork.git"],
  ["ssh://git@ssh.github.com:443/acme/app.git", "ssh://git@ssh.github.com:443/guest/fork.git"],
])("%s names a repository, and its forks are reached the same way", ([url, forkUrl]) => {
  expect(parseRemote(url)).toMatchObject({ url, host: "github.com", path: "acme/app" });
  expect(siblingOf(parseRemote(url), "guest/fork").url).toBe(forkUrl);
});

test.for(["/srv/app.git", "../app", "./a:b", "file:///srv/app.git", "ext::program"])("%s is on no host", (url) => {
  expect(parseRemote(url)).toBeUndefined();
});

test.for(["../app", "a/b c", "a/b\n", "", "a//b", "x@other.example:a/b"])("%j is no fork's path", (path) => {
  expect(siblingOf(parseRemote("git@github.com:acme/app.git"), path)).toBeUndefined();
});

test.for([
  ["https://gitlab.example:8443/a/b.git", "gitlab.example:8443"],
  ["http://gitlab.example:80/a/b.git", "gitlab.example"],
  ["ssh://git@gitlab.example:2222/a/b.git", "gitlab.example"],
  ["git@gitlab.example:2222/a/b.git", "gitlab.example"],
])("the pages of %s are on %s", ([url, host]) => {
  expect(parseRemote(url).host).toBe(host);
});

function pullRequestNumber(written, url) {
  const { number, page } = parseReference(written);
  if (page) remoteOfPage(page, [{ addresses: [parseRemote(url)] }]);
  return number;
}

test.for([
  ["https://bb.example/projects/ACME/repos/app/pull-requests/42/overview", "https://bb.example/scm/acme/app.git"],
  ["https://bb.example/git/projects/ACME/repos/app/pull-requests/42", "https://bb.example/git/scm/acme/app.git"],
  ["https://bb.example/git/projects/ACME/repos/app/pull-requests/42", "ssh://git@bb.example:7999/acme/app.git"],
  ["https://bb.example/users/guest/repos/app/pull-requests/42/diff", "https://bb.example/scm/~guest/app.git"],
  ["https://forge.example:3000/a/b/pulls/42", "https://forge.example:3000/a/b.git"],
])("%s is a pull request of %s", ([page, url]) => {
  expect(pullRequestNumber(page, url)).toBe(42);
});

test("another port of the same host is another forge", () => {
  const page = "https://forge.example:3000/a/b/pulls/42";
  expect(() => pullRequestNumber(page, "https://forge.example:3001/a/b.git")).toThrow("forge.example:3000/a/b");
});

const origin = "git@forge.example:group/team/app.git";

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
