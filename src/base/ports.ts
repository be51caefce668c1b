/** The size of the block that starts at a tree's `RIMZ_PORT`. */
export const PORTS_PER_TREE = 10;
