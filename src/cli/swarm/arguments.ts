export const SWARM_ARG = { describe: "Its id, or the start of it; by default the latest", takes: "optional" } as const;

export const CANDIDATE_ARG = { describe: "c2 of the latest swarm, SWARM/c2, or SWARM for its winner" } as const;
