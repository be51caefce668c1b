import * as v from "valibot";
import { SSH_HOST } from "../../base/ssh.ts";
import { setting, table } from "../setting.ts";

const Host = v.pipe(v.string(), v.regex(SSH_HOST, 'expected an ssh destination such as "box" or "me@box"'));

export const remoteTable = table(
  { hosts: setting(v.array(Host), [], "The ssh destinations that `rimz status` includes.") },
  "Other machines with rimz. `.rimz.toml` cannot set these.",
);
