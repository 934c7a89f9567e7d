// What one browser may ask of the server. The page reads these too, and stays within them.
export const MESSAGE_BYTES_MAX = 256 * 1024;
export const MESSAGES_PER_SECOND_MAX = 500;
/** Messages that a stalled link may deliver at once. */
export const MESSAGE_BURST_MAX = 2000;
export const BROWSERS_MAX = 32;
export const VIEW_SIDE_PIXELS_MAX = 4096;
export const PICTURE_SIDE_PIXELS_MAX = 8192;
export const PICTURE_SAMPLES_MAX = 16;
/** How many picks, saves and other remote calls of one browser may be in progress. */
export const PENDING_CALLS_MAX = 8;
/** A browser with this much unsent data is disconnected. It reconnects, and starts from a new snapshot. */
export const BACKLOG_BYTES_MAX = 256 * 1024 * 1024;
/** How many of a node's named parts the page lists. */
export const LISTED_PARTS_MAX = 50_000;
/** How many steps each person can undo. */
export const UNDO_STEPS_MAX = 200;
export const HEARTBEAT_MS = 5000;
/** A browser that is silent for this long has left, and its locks end. */
export const SILENCE_MS_MAX = 20_000;
export const PIXEL_RATIO_MAX = 16;
