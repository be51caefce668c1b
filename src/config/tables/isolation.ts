import * as v from "valibot";
import { setting, table, Text } from "../setting.ts";

export const ISOLATION_MODES = ["host", "sandbox", "docker"] as const;
export const ENGINES = ["docker", "podman"] as const;

const Host = v.pipe(
  v.string(),
  v.regex(
    /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/i,
    'expected a host such as "example.com", "*.example.com" or "localhost:8080"',
  ),
);
const Path = v.pipe(v.string(), v.regex(/^~?\/./, 'expected a path that starts with "/" or "~/"'));
const Variable = v.pipe(v.string(), v.regex(/^\w+\*?$/, 'expected a name such as "CC" or "CARGO_*"'));

export const isolationTable = table(
  {
    mode: setting(
      v.picklist(ISOLATION_MODES),
      "host",
      'How a tree\'s panes are confined, unless it has recorded a mode: "host" (not at all), "sandbox" or "docker".',
    ),
    engine: setting(
      v.picklist(ENGINES),
      undefined,
      'The CLI for docker mode: "docker" or "podman". Unset, the first that answers.',
    ),
    template: setting(Text, "default", "The container template for docker mode."),
    firewall: setting(v.boolean(), false, "Let confined programs reach only allow-hosts and the agent's own API."),
    "allow-hosts": setting(
      v.array(Host),
      [],
      'What the firewall lets through, and what of this machine can be reached: "*.example.com", "localhost:5432".',
    ),
    "host-network": setting(
      v.boolean(),
      false,
      "Share this machine's network, and all its services, with programs that ignore a proxy. The firewall overrides it.",
    ),
    "shared-cache": setting(
      v.boolean(),
      false,
      "Give a repository's confined trees one package cache. Installs are faster, and one tree can poison the others.",
    ),
    "pass-env": setting(v.array(Variable), [], 'More variables to let in, by name or as "PREFIX_*".'),
    "read-only": setting(
      v.array(Path),
      ["~/.rustup", "~/.pyenv", "~/.local/share/uv/python", "~/.local/share/uv/tools"],
      "What a sandbox may read besides the system's folders and those on PATH.",
    ),
  },
  "Confining agents to their tree.",
);

export type IsolationSettings = v.InferOutput<typeof isolationTable>;
