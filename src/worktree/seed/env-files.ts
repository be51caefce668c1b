const ENV_FILE = /(^|\/)(\.(envrc|env|flaskenv|dev\.vars)([._-][^/]*)?|[^/]+\.env)$/;

/** Whether the file's name is one that tools load variables from, such as `.env.local` or `api/prod.env`. */
export function isEnvFile(path: string): boolean {
  return ENV_FILE.test(path);
}
