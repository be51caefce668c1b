/** A repository on some host, as a git URL names it. */
export interface Remote {
  url: string;
  /** The host of its web pages, in lower case and without a port. */
  host: string;
  /** Such as `owner/app` or `group/team/app`. */
  path: string;
}

const URL_FORM = /^(?:https?|ssh|git|git\+ssh|ssh\+git):\/\/(?:[^/]*@)?(\[[^\]]+\]|[^/:]+)(?::\d*)?\/(.+)$/i;
const SCP_FORM = /^(?:[^/@:]+@)?([^/:]+):(?![:/]{2}|:)(.+)$/;

/** Undefined for a repository on this machine. */
export function parseRemote(url: string): Remote | undefined {
  const [, host, path] = URL_FORM.exec(url) ?? SCP_FORM.exec(url) ?? [];
  if (!host || !path) return undefined;
  // Forges offer SSH on port 443 under a second name, such as ssh.github.com and altssh.gitlab.com.
  const webHost = host.toLowerCase().replace(/^(www|ssh|altssh)\.(?=.+\.)/, "");
  return { url, host: webHost, path: path.replace(/^\/+|(\.git)?\/*$/g, "") };
}

export function labelOf({ host, path }: Pick<Remote, "host" | "path">): string {
  return `${host}/${path}`;
}

export function isSameRepository(one: Remote, other: Remote): boolean {
  return labelOf(one).toLowerCase() === labelOf(other).toLowerCase();
}

/**
 * Another repository on the same host, reached as this one is. A forge's answer supplies only the path, so it can
 * never choose the host or the transport. Undefined if that is no plain path.
 */
export function siblingOf({ url, host, path: ownPath }: Remote, path: string): Remote | undefined {
  if (!path.split("/").every((segment) => /^[\w.-]+$/.test(segment) && !/^\.+$/.test(segment))) return undefined;
  const start = url.lastIndexOf(ownPath);
  return { url: url.slice(0, start) + path + url.slice(start + ownPath.length), host, path };
}
