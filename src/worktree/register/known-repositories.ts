// The repositories that rimz has made trees in, for `gc --all`.
import { join } from "node:path";
import * as v from "valibot";
import { entryAt, namesIn } from "../../base/files.ts";
import { makeHomePrivate, rimzHome } from "../../base/paths.ts";
import { recordFormat } from "../../base/records.ts";
import { digest } from "../../base/text.ts";
import type { Repository } from "../../git/repository.ts";

export const repositoryFormat = recordFormat("repository record", 1, v.object({ root: v.string() }));

export const repositoriesFolder = () => join(rimzHome(), "repositories");

export function rememberRepository({ root }: Repository): void {
  const path = join(repositoriesFolder(), `${digest(root)}.json`);
  makeHomePrivate();
  if (!entryAt(path)) repositoryFormat.write(path, { root });
}

export function repositoryRecords(): string[] {
  return namesIn(repositoriesFolder())
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(repositoriesFolder(), name));
}
