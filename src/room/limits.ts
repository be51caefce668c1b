// Each is far above what people bring, and keeps a mistake from taking the room down.

export const MAX_REQUEST_LENGTH = 32 * 1024 * 1024;
export const MAX_MESSAGE_BYTES = 1024 * 1024;
export const MAX_QUEUED_MESSAGES = 1000;
export const MAX_PANES = 500;
export const MAX_COLUMNS = 2000;
export const MAX_ROWS = 1000;
