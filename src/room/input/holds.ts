/** Why an agent that is otherwise free gets no message. */
export interface Hold {
  reason: string;
  /** Whether the pane counts as `blocked`. A user who is writing needs no call. */
  blocks: boolean;
}

export const HOLDS = {
  typing: { reason: "a message waits while you type", blocks: false },
  draft: { reason: "a message waits for the draft to be sent or cleared", blocks: false },
  checkpoint: { reason: "a message waits for a checkpoint of the tree", blocks: false },
  filled: { reason: "a message waits: a draft or a dialog is in the way", blocks: true },
  covered: { reason: "a message waits: a dialog covers the input", blocks: true },
  unseen: { reason: "a message waits: its paste did not show, so a dialog may be open", blocks: true },
  unsent: { reason: "a message was pasted, and waits for your Enter", blocks: true },
} satisfies Record<string, Hold>;
