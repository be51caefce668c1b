// Finishes for a supervisor that could not: collect.js TREE
import { collectWork } from "./collect.ts";

void collectWork(JSON.parse(process.argv[2] ?? ""));
