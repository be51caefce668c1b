/** What `git rev-parse --local-env-vars` lists, less the config variables, which name no repository. */
const REPOSITORY_VARIABLES = new Set(
  [
    "ALTERNATE_OBJECT_DIRECTORIES",
    "COMMON_DIR",
    "CONFIG",
    "DIR",
    "GRAFT_FILE",
    "IMPLICIT_WORK_TREE",
    "INDEX_FILE",
    "INTERNAL_SUPER_PREFIX",
    "NAMESPACE",
    "NO_REPLACE_OBJECTS",
    "OBJECT_DIRECTORY",
    "PREFIX",
    "REPLACE_REF_BASE",
    "SHALLOW_FILE",
    "WORK_TREE",
  ].map((name) => `GIT_${name}`),
);

/** This process's environment, less the variables that would point git at another repository. */
export function inheritedEnvironment(): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.has(name) && name !== "RIMZ_GIT");
  return Object.fromEntries(kept.map(([name, value]) => [name, value ?? ""]));
}

/** In the environment of every git that rimz starts, so that one rimz does not take another's for a user. */
export const OWN_GIT_TAG = "RIMZ_GIT=1";

export const STAND_IN_IDENTITY = {
  GIT_AUTHOR_NAME: "rimz",
  GIT_AUTHOR_EMAIL: "rimz@localhost",
  GIT_COMMITTER_NAME: "rimz",
  GIT_COMMITTER_EMAIL: "rimz@localhost",
};
