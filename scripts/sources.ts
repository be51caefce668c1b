import { readdirSync } from "node:fs";

/** The TypeScript files below a folder, as paths from it. */
export function sourcesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .sort();
}

/** The value of COMMAND_FILES in src/cli/routes.ts. */
export function commandFiles(): string[] {
  return sourcesIn("src/cli/commands").map((file) => file.slice(0, -".ts".length));
}
