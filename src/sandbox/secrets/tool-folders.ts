// A folder on PATH may be somebody's project. A sandbox shows its programs, and not the secrets beside them.
import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { entryAt } from "../../base/files.ts";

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
const PLACEHOLDER = /^\.(gitignore|gitkeep|keep|DS_Store)$/;

/** A project is looked through whole. What has more entries than this, and is no project, is an installation. */
const MOST_ENTRIES = 5000;

/** The dot-files in and below `top`, and what its name or mode marks as a secret. */
export function secretsIn(top: string): string[] {
  if (PACKAGES.test(basename(top))) return [];
  const prefix = /^(bin|sbin|lib|libexec)$/.test(basename(top)) ? dirname(top) : top;
  const isProject = entriesIn(prefix).some(({ name }) => /^\.(git|hg|jj|svn|env.*)$/.test(name));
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
      if (isSecret(path, entry) || (folder === top && isShared && isOwnerOnly(path))) secrets.push(path);
      else if (entry.isDirectory()) folders.push(path);
    }
  }
  return secrets;
}

export function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // What the user cannot list, their sandbox cannot either.
    return [];
  }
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
