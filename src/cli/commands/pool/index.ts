import { command } from "../../command.ts";
import status from "./status.ts";

export default command({
  ...status,
  group: "Borrow warm, reusable trees",
  summary: "With no command, show the pool's status",
});
