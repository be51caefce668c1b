// Replaces each hard-linked file with a copy. The paths come on stdin, with a NUL between them.
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");

// A path has a character for each byte, since it need not be valid UTF-8.
const bytes = (path) => Buffer.from(path, "latin1");
const draftName = `.rimz-copy-${randomUUID()}`;

function mayChange(file, { uid }) {
  try {
    if (uid !== process.getuid()) fs.accessSync(file, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function separate(path) {
  const file = bytes(path);
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.nlink < 2 || !mayChange(file, stats)) return;
  const folder = path.slice(0, path.lastIndexOf("/"));
  const draft = bytes(`${folder}/${draftName}`);
  const { mode } = fs.statSync(bytes(folder));
  const isClosed = !(mode & 0o200);
  if (isClosed) fs.chmodSync(bytes(folder), mode | 0o200);
  try {
    fs.copyFileSync(file, draft, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(draft, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    // Another program's start may have got there first, and its copy may have been edited since.
    if (fs.lstatSync(file, { throwIfNoEntry: false })?.ino === stats.ino) fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
    if (isClosed) fs.chmodSync(bytes(folder), mode);
  }
}

async function separateAll() {
  for (const path of Buffer.concat(await process.stdin.toArray())
    .toString("latin1")
    .split("\0"))
    separate(path);
  process.stdout.write("done\n");
}

separateAll().catch(({ message }) => {
  process.stderr.write(`${message}\n`);
  process.exitCode = 1;
});
