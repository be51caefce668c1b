// The room's part in tasks and loops. It tells the worker that something has happened, and opens the panes that the
// worker asks for. Their state is on disk, all but the environments, which are only ever here.
import type { FSWatcher } from "node:fs";
import { join } from "node:path";
import { hasCode, messageOf } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { outsideAnyPane } from "../../base/paths.ts";
import { gitDirOf } from "../../git/checkout.ts";
import { logError } from "../log.ts";
import { launch } from "../model/open-panes.ts";
import type { Room } from "../model/room.ts";
import { type CheckedParams, TASK_MEMBER } from "../protocol.ts";
import { watchQuietly } from "../watch.ts";
import type { Advance, GitWorker, Jobs } from "./git-worker.ts";

type Environment = Record<string, string>;

/** Timers stand still while the machine sleeps, so the clock is read this often. */
const LONGEST_SLEEP_MS = 20_000;
const RETRY_MS = 10_000;

export class Backlog {
  /** For the sidebar. */
  rows: Advance["rows"] = [];
  readonly #room: Room;
  readonly #worker: GitWorker;
  readonly #runner: string[];
  readonly #environments = new Map<string, Environment>();
  /** The tasks that have a pane, by its id. */
  readonly #open = new Map<string, string>();
  readonly #firing = new Map<string, Promise<unknown>>();
  readonly #crashes: Jobs["advance"]["ask"]["crashes"] = [];
  #hasWork = false;
  #underWay: Promise<void> = Promise.resolve();
  #queued: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #watcher: FSWatcher | undefined;

  /** `runner` is the command line of a task's pane, less the repository and the task's id. */
  constructor(room: Room, worker: GitWorker, runner: string[]) {
    this.#room = room;
    this.#worker = worker;
    this.#runner = runner;
    room.events.on("closed", ({ id }) => this.#open.delete(id) && void this.#look());
    const refresh = () => this.rows.length > 0 && void this.#look();
    room.events.on("attached", refresh);
    room.events.on("announcement", ({ type }) => type === "task.cancelled" && refresh());
    const state = join(gitDirOf(room.paths.root) ?? room.paths.root, "rimz");
    if (["tasks", "loops"].some((name) => entryAt(join(state, name)))) void this.#look();
  }

  /** Whether the room must stay up for it. */
  get isBusy(): boolean {
    return this.#hasWork || this.#queued !== undefined || this.#firing.size > 0;
  }

  /** Returns once the loops that are due have fired. */
  async wake(environments: Record<string, Environment>): Promise<void> {
    for (const [key, env] of Object.entries(environments)) this.#environments.set(key, env);
    await this.#look();
    await Promise.all(this.#firing.values());
  }

  enter({ id, tree, shell: { argv: shell, ...place } }: CheckedParams<"tasks.enter">): void {
    const pane = this.#room.panes.find((pane) => this.#open.get(pane.id) === id);
    if (!pane) return;
    pane.tree = tree;
    pane.spec = { ...pane.spec, ...place, shell };
    this.#room.events.emit("launched");
  }

  /** One look runs at a time, and all that happens meanwhile shares the next. */
  #look(): Promise<void> {
    this.#queued ??= this.#underWay = this.#underWay.then(async () => {
      const hadWork = this.#hasWork;
      this.#hasWork = true;
      this.#queued = undefined;
      await this.#advance().catch((error: unknown) => {
        if (this.#room.stopping) return;
        logError(error);
        // A slip in the config must not cost the queue, but an upgrade may have taken the worker away for good.
        this.#hasWork = (hadWork || this.#environments.size > 0) && !hasCode(error, "MISSING_DEPENDENCY");
        this.#sleepUntil(Date.now() + RETRY_MS);
      });
      this.#room.arrange();
    });
    return this.#queued;
  }

  async #advance(): Promise<void> {
    if (this.#room.stopping) return;
    const known = [...this.#environments];
    const [open, firing] = [[...this.#open.values()], [...this.#firing.keys()]];
    const ask = { root: this.#room.paths.root, open, firing, crashes: this.#crashes.splice(0) };
    const { start, fire, waiting, wakeAt, watch, rows } = await this.#worker.run("advance", ask);
    if (this.#room.stopping) return;
    for (const task of start) this.#start(task);
    for (const loop of fire) this.#fire(loop);
    for (const [key, env] of known)
      if (!waiting.includes(key) && this.#environments.get(key) === env) this.#environments.delete(key);
    this.rows = rows;
    this.#hasWork = waiting.length > 0;
    this.#sleepUntil(wakeAt);
    const earlier = this.#watcher;
    this.#watcher = watch === null ? undefined : watchQuietly(watch, () => void this.#look());
    earlier?.close();
    // A signal may have come before the watch began. With no watches left, the folder is polled.
    if (this.#watcher && !earlier) void this.#look();
    if (watch !== null && !this.#watcher) this.#sleepUntil(Math.min(wakeAt ?? Infinity, Date.now() + RETRY_MS));
  }

  #start({ id, channel, handle }: Advance["start"][number]): void {
    const room = this.#room;
    const { root } = room.paths;
    // Any task may be a confined one, whose output must not reach the clipboard.
    const cell = {
      handle,
      member: TASK_MEMBER,
      argv: [...this.#runner, root, id],
      cwd: root,
      env: this.#environmentOf(id),
      confined: true,
    };
    try {
      const [opened] = launch(room, { channel, layout: { type: "cell", cell }, focus: false }, undefined).panes;
      const pane = room.panes.find((pane) => pane.id === opened?.id)!;
      this.#open.set(pane.id, id);
      pane.on("exit", (exitCode) => {
        if (exitCode > 0 && exitCode < 128)
          this.#crashes.push({ id, reason: pane.emulator.capture().trim().slice(-300) });
      });
    } catch (error) {
      this.#crashes.push({ id, reason: messageOf(error) });
      void this.#look();
    }
  }

  #fire(loop: string): void {
    const ask = { root: this.#room.paths.root, loop, env: this.#environmentOf(`loop ${loop}`) };
    const fired = this.#worker.run("fire", ask).finally(() => this.#firing.delete(loop));
    const lookAgain = () => void this.#look();
    // The loop is still due, so an immediate look would fail the same way without end.
    const retryLater = (error: unknown) => {
      logError(error);
      this.#sleepUntil(Date.now() + RETRY_MS);
    };
    this.#firing.set(loop, fired.then(lookAgain, retryLater));
  }

  /** What an earlier server was handed is gone, and this one's own stands in. */
  #environmentOf(key: string): Environment {
    return this.#environments.get(key) ?? (outsideAnyPane() as Environment);
  }

  #sleepUntil(time: number | null): void {
    clearTimeout(this.#timer);
    if (time === null) return;
    const onTime = () => (Date.now() >= time ? void this.#look() : this.#sleepUntil(time));
    this.#timer = setTimeout(onTime, Math.min(Math.max(0, time - Date.now()), LONGEST_SLEEP_MS));
  }
}
