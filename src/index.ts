export { parseLayout } from "./layout/parse.ts";
