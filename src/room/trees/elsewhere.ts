// What needs the user and has no pane in this room. Each source has its own pace, so that a slow one hides no blocked agent.
import { EventEmitter } from "node:events";
import type { FSWatcher } from "node:fs";
import { basename } from "node:path";
import { withLoginOf } from "../environment.ts";
import { logError } from "../log.ts";
import type { Room } from "../model/room.ts";
import type { GitWorker, Place, Sighting } from "./git-worker.ts";
import { Lookout } from "./lookout.ts";
import { watchNews } from "./news.ts";

const WAIT_MS = { agents: 50, work: 1000, host: 3000, longestHost: 120_000, unanswered: 30_000, unwatched: 3000 };

type ElsewhereRoom = Pick<Room, "paths" | "events" | "panes" | "viewers" | "isWatched">;

export const placeKey = ({ host, room, address, path }: Place) => JSON.stringify([host, room, address ?? path]);

/** Such as `api/auth`, or `box:api/auth` on another machine. */
export function placeName({ host, repo, name, path }: Place): string {
  return `${host === null ? "" : `${host}:`}${basename(repo)}${name && (path === null ? "#" : "/")}${name}`;
}

export class Elsewhere extends EventEmitter<{ change: []; blocked: [Place] }> {
  readonly #room: ElsewhereRoom;
  readonly #worker: GitWorker;
  readonly #sightings = new Map<string, Sighting>();
  /** The sources that have answered since somebody began to watch. */
  readonly #fresh = new Set<string>();
  readonly #agents: Lookout;
  readonly #trees: Lookout;
  readonly #hosts = new Map<string, Lookout>();
  #news: FSWatcher | undefined;
  #rooms: Place[] = [];

  constructor(room: ElsewhereRoom, worker: GitWorker) {
    super();
    this.#room = room;
    this.#worker = worker;
    const isWanted = () => room.isWatched;
    this.#agents = new Lookout({ isWanted, restFactor: 1 }, () => this.#askRooms());
    this.#trees = new Lookout({ isWanted, restFactor: 10 }, async () => {
      const { gitFolders, ...sighting } = await worker.run("trees", { root: room.paths.root });
      this.#take("trees", sighting);
      return gitFolders;
    });
    room.events.on("attached", () => this.#start());
    room.events.on("detached", () => room.isWatched || this.#stop());
  }

  /** The blocked first. Each kind is in the order in which `a` goes round the rooms from this one. */
  get places(): Place[] {
    const seen = [...this.#sightings.values()].flatMap(({ places }) => places);
    const blocked = seen.filter(({ stage }) => stage === "blocked");
    const isShown = ({ host, path }: Place) =>
      blocked.some((other) => other.host === host && other.path === path) ||
      (host === null && this.#room.panes.some(({ tree }) => tree?.path === path));
    const others = seen.filter((place) => place.stage !== "blocked" && !isShown(place));
    const turn = ({ host, room }: Place) =>
      host !== null ? `1${host}` : `${room < this.#room.paths.root ? 2 : 0}${room}`;
    return [blocked, others].flatMap((kind) =>
      kind.sort((a, b) => Number(turn(a) > turn(b)) - Number(turn(a) < turn(b))),
    );
  }

  get blocked(): Place[] {
    return this.places.filter(({ stage }) => stage === "blocked");
  }

  /** The other rooms that run on this machine. */
  get rooms(): Place[] {
    return this.#rooms;
  }

  /** The rooms and hosts that did not answer, where somebody may be blocked unseen. */
  get silent(): string[] {
    return [...new Set([...this.#sightings.values()].flatMap(({ silent }) => silent))];
  }

  get hasLooked(): boolean {
    return ["agents", ...[...this.#hosts.keys()].map(sourceOf)].every((source) => this.#fresh.has(source));
  }

  #start(): void {
    if (!this.#room.isWatched) return;
    this.#news ??= watchNews((news) =>
      news === "agents" ? this.#agents.lookWithin(WAIT_MS.agents) : this.#trees.lookWithin(WAIT_MS.work),
    );
    this.#agents.lookWithin(WAIT_MS.agents);
    this.#trees.lookWithin();
  }

  #stop(): void {
    this.#news?.close();
    this.#news = undefined;
    this.#fresh.clear();
    for (const lookout of [this.#agents, this.#trees, ...this.#hosts.values()]) lookout.stopUnlessWanted();
  }

  async #askRooms(): Promise<void> {
    const { rooms, hosts, ...sighting } = await this.#worker
      .run("agents", { root: this.#room.paths.root })
      .catch((error: unknown) => {
        logError(error);
        return { places: [], silent: ["other rooms"], rooms: [], hosts: [...this.#hosts.keys()] };
      });
    this.#rooms = rooms;
    this.#followHosts(hosts);
    this.#take("agents", sighting);
    if (sighting.silent.length > 0) this.#agents.lookWithin(WAIT_MS.unanswered);
    // The system has no watches left.
    if (!this.#news) this.#agents.lookWithin(WAIT_MS.unwatched);
  }

  #followHosts(hosts: string[]): void {
    for (const host of this.#hosts.keys())
      if (!hosts.includes(host) && this.#hosts.delete(host)) this.#sightings.delete(sourceOf(host));
    for (const host of hosts) {
      if (!this.#hosts.has(host)) this.#hosts.set(host, this.#lookoutFor(host));
      if (!this.#fresh.has(sourceOf(host))) this.#hosts.get(host)?.lookWithin(0);
    }
  }

  #lookoutFor(host: string): Lookout {
    const isWanted = () => this.#room.isWatched && this.#hosts.get(host) === lookout;
    let pause = WAIT_MS.host;
    const lookout: Lookout = new Lookout({ isWanted, restFactor: 0 }, async () => {
      const login = withLoginOf([...this.#room.viewers].at(-1)?.env ?? {}, {});
      const failed: Sighting = { places: [], silent: [host] };
      const sighting = await this.#worker.run("host", { host }, login).catch(() => failed);
      if (isWanted()) this.#take(sourceOf(host), sighting);
      // Many failed logins in a row can get an address banned.
      pause = sighting.silent.includes(host) ? Math.min(pause * 3, WAIT_MS.longestHost) : WAIT_MS.host;
      lookout.lookWithin(pause);
    });
    return lookout;
  }

  /** Those who were blocked before the user came raise no alarm. */
  #take(source: string, sighting: Sighting): void {
    const known = new Set(this.blocked.map(placeKey));
    this.#sightings.set(source, sighting);
    if (this.#fresh.has(source))
      for (const place of this.blocked) if (!known.has(placeKey(place))) this.emit("blocked", place);
    if (this.#room.isWatched) this.#fresh.add(source);
    this.emit("change");
  }
}

const sourceOf = (host: string) => `host ${host}`;
