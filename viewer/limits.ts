// What one browser may ask of the server. The page reads these too, and stays within them.
export const MESSAGE_BYTES_MAX = 256 * 1024;
export const MESSAGES_PER_SECOND_MAX = 500;
/** Messages that a stalled link may deliver at once. */
export const MESSAGE_BURST_MAX = 2000;
export const BROWSERS_MAX = 32;
export const VIEW_SIDE_PIXELS_MAX = 4096;
export const PICTURE_SIDE_PIXELS_MAX = 8192;
export const PICTURE_SAMPLES_MAX = 16;
/** Picks, saves and other questions of one browser that may be unanswered. */
export const PENDING_CALLS_MAX = 8;
/** A browser that lets this much pile up unread is dropped, and reconnects to a snapshot. */
export const BACKLOG_BYTES_MAX = 256 * 1024 * 1024;
export const HEARTBEAT_MS = 5000;
/** A browser that is silent for this long has left, and its locks end. */
export const SILENCE_MS_MAX = 20_000;
