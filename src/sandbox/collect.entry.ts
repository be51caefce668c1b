// Finishes for a supervisor that could not: collect.js SITE
import { collectWork } from "./collect.ts";

void collectWork(JSON.parse(process.argv[2] ?? ""));
