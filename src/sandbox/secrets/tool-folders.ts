// A folder on PATH may be somebody's project. A sandbox shows its programs, and not the secrets beside them.
import { type Dirent, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { entriesIn, entryAt } from "../../base/files.ts";
import { CheckoutGit, gitDirOf } from "../../git/checkout.ts";

const SECRET_FILES = [
  /(^|[._-])(secrets?|credentials?|tokens?|auth|passwords?|api[_-]?keys?|service[_-]?account)(\.(json|ya?ml|toml|txt|ini|conf|xml|enc)|$)/i,
  /\.(env|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate(\.backup)?)$|^id_(rsa|dsa|ecdsa|ed25519)|\.local\.(json|ya?ml|toml)$/i,
  // A bundle of certificates is public, and its program needs it.
  /^(?!ca\b|.*cert|.*roots).*\.pem$/i,
];
const SECRET_FOLDER = /^(secrets?|credentials)$/i;
/** Installed packages: too many files to look through at each start, and published ones. */
const PACKAGES =
  /^(node_modules|site-packages|dist-packages|__pycache__|include|\.venv|\.pnpm|\.tools|\.store|\.bin|\.libs)$/;
const SETTINGS_FILE =
  /\.(json|ya?ml|toml|ini|conf|cfg|properties|xml|txt|csv|log|db|sqlite3?)$|(settings|config)\.(py|php)$/i;
const PROJECT_MARKS = [".git", ".hg", ".jj", ".svn", ".env"];
const PLACEHOLDER = /^\.(gitignore|gitkeep|keep|DS_Store)$/;

/** A project is looked through whole. What has more entries than this, and is no project, is an installation. */
const MOST_ENTRIES = 5000;

/** The dot-files in and below `top`, and what its name, its mode or the project's ignore rules mark as a secret. */
export async function secretsIn(top: string): Promise<string[]> {
  if (PACKAGES.test(basename(top)) || !statSync(top).isDirectory()) return [];
  const ignored = await ignoredSettingsIn(top);
  const isProject = [top, dirname(top)].some(
    (folder) => folder !== homedir() && PROJECT_MARKS.some((name) => existsSync(join(folder, name))),
  );
  const isShared = (statSync(top).mode & 0o044) !== 0;
  const secrets: string[] = [];
  const folders = [top];
  let seen = 0;
  for (const folder of folders) {
    if (!isProject && seen > MOST_ENTRIES) break;
    const entries = entriesIn(folder);
    seen += entries.length;
    for (const entry of entries.filter(({ name }) => !PACKAGES.test(name) && !PLACEHOLDER.test(name))) {
      const path = join(folder, entry.name);
      if (isSecret(path, entry) || ignored.has(path) || (folder === top && isShared && isOwnerOnly(path)))
        secrets.push(path);
      else if (entry.isDirectory()) folders.push(path);
    }
  }
  return secrets;
}

/** What a project keeps out of git is its build, which a tool needs and which lies in folders, or local settings. */
async function ignoredSettingsIn(top: string): Promise<Set<string>> {
  const real = realpathSync(top);
  const checkout = [real, dirname(real)].find((folder) => folder !== homedir() && gitDirOf(folder));
  const adminDir = checkout && gitDirOf(checkout);
  if (!checkout || !adminDir) return new Set();
  const listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  // Somebody's broken repository must not stop a launch. The other signs of a secret still hold there.
  const { stdout } = await CheckoutGit.foreign({ path: checkout, adminDir })
    .run(listing, { timeoutMs: 10_000 })
    .catch(() => ({ stdout: "" }));
  const files = stdout
    .toString()
    .split("\0")
    .filter((file) => SETTINGS_FILE.test(file));
  return new Set(files.map((file) => join(top, relative(real, join(checkout, file)))));
}

/** A socket counts, since it takes connections even in a read-only folder. */
function isSecret(path: string, entry: Dirent): boolean {
  if (entry.name.startsWith(".") || entry.isSocket()) return true;
  if (entry.isDirectory()) return SECRET_FOLDER.test(entry.name) && !holdsCode(path);
  if (!entry.isFile() || !SECRET_FILES.some((pattern) => pattern.test(entry.name))) return false;
  return entry.name.includes(".") || !isExecutable(path);
}

const holdsCode = (folder: string) => entriesIn(folder).some(({ name }) => /\.([cm]?js|ts|py|rb|pm|php)$/.test(name));

const isExecutable = (path: string) => ((entryAt(path)?.mode ?? 0) & 0o111) !== 0;

/** Mode 600 or 400, in a folder that others may read. */
function isOwnerOnly(path: string): boolean {
  const stats = entryAt(path);
  return stats?.isFile() === true && (stats.mode & 0o177) === 0;
}
