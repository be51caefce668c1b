/** The settings of a property test. `SEED` and `RUNS` search further. */
export const seeded = (seed, numRuns = 100) => ({
  seed: Number(process.env.SEED ?? seed),
  numRuns: Number(process.env.RUNS ?? numRuns),
});
