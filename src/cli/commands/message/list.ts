import { ageOf } from "../../../base/duration.ts";
import { excerpt } from "../../../base/text.ts";
import { findRoomRoot } from "../../../room/client.ts";
import { readMessages } from "../../../room/messages/store.ts";
import { roomPaths } from "../../../room/paths.ts";
import { command } from "../../command.ts";
import { table } from "../../table.ts";

export default command({
  summary: "List the queued messages and the latest delivered ones",
  async run({ reporter }) {
    const messages = [...readMessages(roomPaths(await findRoomRoot()), reporter)];
    const rows = messages.map(({ id, state, from, handle, channel, sentAt, text }) => [
      id,
      state,
      from ?? "-",
      `@${handle}#${channel}`,
      ageOf(sentAt),
      excerpt(text),
    ]);
    return {
      data: { messages },
      text: rows.length > 0 ? table(["ID", "STATE", "FROM", "TO", "AGE", "TEXT"], rows) : "no messages",
    };
  },
});
