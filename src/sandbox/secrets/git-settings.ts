// What a confined program may read of git's config.
import type { Setting } from "../../git/config.ts";

/** What shapes a commit or a diff. Filters are among them so that a missing one fails instead of committing plain text. */
const CARRIED_KEYS = [
  /^(user|author|committer)\.(name|email)$/,
  /^core\.(autocrlf|eol|safecrlf|filemode|symlinks|ignorecase|precomposeunicode|quotepath|sparsecheckout(cone)?)$/,
  /^(filter|diff|merge|rebase|pull|status|log|color|advice)\./,
  /^(remote\..+\.(url|fetch)|branch\..+\.(remote|merge)|submodule\..+\.active|extensions\.objectformat|index\.sparse)$/,
];
const SECRET_KEY = /^credential\.|\.(extraheader|proxy|[^.]*(token|passw(or)?d|pass|secret|key))$/;
/** An `ext::` remote is a command line, which may hold anything. */
const SECRET_VALUE = /^ext::|\bauthorization:|\bbearer \S|(token|password|secret|api[-_]?key)[=:] ?[^\s$%]/i;

export function carriedSettings(settings: Setting[]): Setting[] {
  const carried = settings.filter(([key]) => CARRIED_KEYS.some((pattern) => pattern.test(key)));
  // Git passes over a filter that has lost its secret, and would commit what it should have encrypted.
  const required = carried.flatMap(([key, value]): Setting[] => {
    const [, filter] = /^(filter\..+)\.(clean|process)$/.exec(key) ?? [];
    return filter && withoutSecrets([[key, value]])[0]?.[1] !== value ? [[`${filter}.required`, "true"]] : [];
  });
  return withoutSecrets([...carried, ...required]);
}

/** A URL can be part of a key too, as in `url.URL.insteadOf`. Such a setting means nothing without it, and is dropped. */
export function withoutSecrets(settings: Setting[]): Setting[] {
  return settings
    .filter(([key]) => !SECRET_KEY.test(key) && withoutLogins(key) === key)
    .map(([key, value]): Setting => [key, withoutLogins(value)])
    .filter(([, value]) => !SECRET_VALUE.test(value));
}

/** Takes the user, the password and the query out of every URL in `text`. An SSH user is no secret, and stays. */
function withoutLogins(text: string): string {
  return text.replace(/\b([a-z][\w+.-]*):\/\/(\S*)/gi, (_, scheme: string, rest: string) => {
    // People leave a `/` in a password unescaped, so a colon that starts no port means that a login runs to the last `@`.
    const [login = ""] = /^[^/:[]*:(?!\d+\/).*@|^[^/]*@/.exec(rest) ?? [];
    const user = /ssh/i.test(scheme) ? login.replace(/:.*@/, "@") : "";
    return `${scheme}://${user}${rest.slice(login.length).replace(/[?#].*/, "")}`;
  });
}
