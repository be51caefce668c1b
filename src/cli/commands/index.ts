import { command } from "../command.ts";
import attach from "./attach.ts";

export default command({ ...attach });
