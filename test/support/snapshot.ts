import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

/** Every file and link below a folder, with its mode and a hash of its bytes. Names are kept byte for byte. */
export function filesIn(folder, skipped = [".git"]) {
  const walk = (path, shown) =>
    readdirSync(path, "buffer").flatMap((name) => {
      if (skipped.includes(name.toString())) return [];
      const inner = Buffer.concat([path, Buffer.from("/"), name]);
      const label = shown + name.toString("latin1");
      const entry = lstatSync(inner);
      if (entry.isDirectory()) return walk(inner, `${label}/`);
      if (entry.isSymbolicLink()) return [[label, `-> ${readlinkSync(inner)}`]];
      return [
        [label, `${(entry.mode & 0o777).toString(8)} ${createHash("sha1").update(readFileSync(inner)).digest("hex")}`],
      ];
    });
  return Object.fromEntries(walk(Buffer.from(folder), ""));
}

/** All that a restore must bring back: the files, the branch, the commit and the index. */
export async function snapshot(world, path) {
  const git = await world.sh(
    "git rev-parse HEAD; git branch --show-current; git ls-files --stage -v; git status --porcelain",
    { cwd: path },
  );
  return { files: filesIn(path, [".git", "node_modules"]), git };
}
