import { getSlot } from "../../../worktree/pool/get.ts";
import { command } from "../../command.ts";
import { LEASE_FLAGS, leaseTerms, SLOT_FLAGS, slotRequest } from "../../tree-flags.ts";

export default command({
  summary: "Lease a slot, reset to the base and seeded, and print its path",
  flags: { ...LEASE_FLAGS, ...SLOT_FLAGS },
  examples: [['cd "$(rimz pool get --ttl 30m --holder job-7)"', "Work there for up to half an hour"]],
  progress: "finding a slot",
  async run({ flags, open }) {
    const request = { ...leaseTerms(flags), ...slotRequest(flags) };
    const { tree, lease } = await getSlot(await open("change"), request);
    const { name, path, marker } = tree;
    const base = { ref: marker.base_branch ?? marker.base_ref, commit: marker.base_ref };
    return { data: { name, path, lease, branch: marker.branch, base, port: marker.port }, text: path };
  },
});
