import { formatDuration } from "../../../base/duration.ts";
import { findRoomRoot } from "../../../room/client.ts";
import { readMessages } from "../../../room/messages/store.ts";
import { roomPaths } from "../../../room/paths.ts";
import { command } from "../../command.ts";
import { table } from "../../table.ts";

const EXCERPT_LENGTH = 60;

export default command({
  summary: "List the queued messages and the latest delivered ones",
  async run({ reporter }) {
    const messages = [...readMessages(roomPaths(await findRoomRoot()), reporter)];
    const rows = messages.map(({ id, state, from, handle, channel, sentAt, text }) => [
      id,
      state,
      from ?? "-",
      `@${handle}#${channel}`,
      formatDuration(Math.max(1000, Date.now() - Date.parse(sentAt))),
      excerpt(text),
    ]);
    return {
      data: { messages },
      text: rows.length > 0 ? table(["ID", "STATE", "FROM", "TO", "AGE", "TEXT"], rows) : "no messages",
    };
  },
});

function excerpt(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > EXCERPT_LENGTH ? `${line.slice(0, EXCERPT_LENGTH - 1).toWellFormed()}…` : line;
}
