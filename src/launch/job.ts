import type { Cast } from "../agents/cast.ts";
import type { Reporter } from "../base/reporter.ts";
import type { Config } from "../config/load.ts";
import type { Isolation } from "../sandbox/confine.ts";
import type { LaunchRequest } from "./request.ts";
import type { Site } from "./site.ts";

/** A launch that has passed every check that needs no tree. */
export interface Job {
  request: LaunchRequest;
  cast: Cast;
  site: Site;
  isolation: Isolation;
  config: Config;
  reporter: Reporter;
}
