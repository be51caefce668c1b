export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Text that cannot steer a terminal: control characters, newlines included, become visible pictures. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) =>
    control < " " ? String.fromCharCode(0x2400 + control.charCodeAt(0)) : "\ufffd",
  );
}

/** A command line that a POSIX shell reads back as exactly these words. Not shlex, whose `'"'"'` is hard to read in a hint. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

/** Not pretty-bytes, which writes `kB` and drops the decimal that keeps a column of sizes even. */
export function formatBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

/** The first few of a list that may be long. */
export function someOf(names: string[], shown = 3): string {
  return names.slice(0, shown).join(", ") + (names.length > shown ? ` and ${names.length - shown} more` : "");
}

/** Text on one line, cut to `length` characters. */
export function excerpt(text: string, length = 60): string {
  const letters = Array.from(text.trim().replace(/\s+/g, " "));
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : letters.join("");
}

/** For names and fingerprints. The lengths that callers choose are part of stored file names. */
export function digest(data: string | Buffer, length = 16): string {
  // Loaded here, since every command needs this file and few need a digest.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(data).digest("hex").slice(0, length);
}
