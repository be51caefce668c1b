import { type Remote, webHostOf } from "./remote.ts";

const PATIENCE_MS = 3000;

const DOMAIN = /\.[a-z]+$/;
const PUBLIC_FORGE = /^(github\.com|gitlab\.com|codeberg\.org)$/;

/** The address as written and as ssh's config rewrites its host, with the likelier host of the web pages first. */
export async function throughSshAlias(written: Remote): Promise<Remote[]> {
  if (written.sshHost === undefined) return [written];
  const { execa } = await import("execa");
  // It prints the settings for that host, and connects to nothing.
  const options = { stdin: "ignore", stderr: "ignore", reject: false, timeout: PATIENCE_MS } as const;
  const { stdout } = await execa("ssh", ["-G", "--", written.sshHost], options);
  const host = webHostOf(/^hostname (\S+)/m.exec(stdout)?.[1] ?? written.host);
  if (host === written.host) return [written];
  // A forge's true name may be rewritten too, to an IP address or a gateway.
  const isAlias = !DOMAIN.test(written.host) || PUBLIC_FORGE.test(host);
  return isAlias ? [{ ...written, host }, written] : [written, { ...written, host }];
}
