import { paint } from "../output.ts";

export const TASK_COLOURS: Record<string, (text: string) => string> = {
  queued: paint.dim,
  running: paint.cyan,
  done: paint.green,
  failed: paint.red,
  cancelled: paint.yellow,
  interrupted: paint.yellow,
};
