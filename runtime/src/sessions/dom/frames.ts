// How animation frames run, in a session and in the browser that follows it.

/** Enough for a transition to start and for a measurement to follow it. What goes on after that is an animation. */
export const FREE_FRAMES = 10;
export const FRAME_MS = 16;
