/** A repository on some host, as a git URL names it. */
export interface Remote {
  url: string;
  /** The host of its web pages, in lower case, with the port of an http(s) URL that has an unusual one. */
  host: string;
  /** Such as `owner/app` or `group/team/app`. */
  path: string;
  /** The host as ssh is given it, if it is reached that way. */
  sshHost?: string;
}

const URL_FORM = /^(https?|ssh|git|git\+ssh|ssh\+git):\/\/(?:[^/]*@)?(\[[^\]]+\]|[^/:]+)(:\d*)?\/(.+)$/i;
const SCP_FORM = /^(?:[^/@:]+@)?([^/:]+):(?![:/]{2}|:)(.+)$/;

/** Undefined for a repository on this machine. */
export function parseRemote(url: string): Remote | undefined {
  const [, scheme = "", host, port = "", path] = URL_FORM.exec(url.replace(SCP_FORM, "ssh://$1/$2")) ?? [];
  if (!host || !path) return undefined;
  const webPort = /^http/i.test(scheme) && !/^(https:443|http:80|\w+:)$/i.test(scheme + port) ? port : "";
  return {
    url,
    host: webHostOf(host) + webPort,
    path: path.replace(/^\/+|(\.git)?\/*$/g, ""),
    ...(/ssh/i.test(scheme) && { sshHost: host }),
  };
}

/** Forges offer SSH on port 443 under a second name, such as ssh.github.com and altssh.gitlab.com. */
export function webHostOf(host: string): string {
  return host.toLowerCase().replace(/^(www|ssh|altssh)\.(?=.+\.)/, "");
}

export function withoutPort(host: string): string {
  return host.replace(/:\d+$/, "");
}

export function labelOf({ host, path }: Pick<Remote, "host" | "path">): string {
  return `${host}/${path}`;
}

/** Only an http(s) URL tells on which port the web pages are. */
export function isSameRepository(one: Remote, other: Remote): boolean {
  const comparesPorts = [one, other].every(({ url }) => /^http/i.test(url));
  const key = ({ host, path }: Remote) => labelOf({ host: comparesPorts ? host : withoutPort(host), path });
  return key(one).toLowerCase() === key(other).toLowerCase();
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
