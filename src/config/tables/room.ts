import * as v from "valibot";

export const RoomTable = v.object({
  prefix: v.optional(v.string(), "C-Space"),
  keys: v.optional(v.record(v.string(), v.union([v.string(), v.array(v.string())])), {}),
  scrollback: v.optional(v.number(), 10_000),
  mouse: v.optional(v.boolean(), true),
  sidebar: v.optional(v.boolean(), true),
  notifications: v.optional(v.boolean(), true),
});
