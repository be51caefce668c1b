// The graphemes addon reads its table from the start of a Buffer's memory, which for a pooled Buffer is somebody
// else's. Importing this first turns the pool off while the addon loads.
const { poolSize } = Buffer;
Buffer.poolSize = 0;

export function restorePool(): void {
  Buffer.poolSize = poolSize;
}
