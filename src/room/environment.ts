/** Every process of a pane carries these, so that it can be found and ended even after it has left its parent. */
export const PANE_TAG = "RIMZ_PANE_TAG";
export const ROOM_TAG = "RIMZ_ROOM_TAG";
