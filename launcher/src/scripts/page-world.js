/** The entry of what must run in the page's own world, because no other world can see it. */

import { openChannel } from "./channel.js";
import { reportListeners, reportShadowRoots } from "./page-world-hooks.js";
import { watchTimers } from "./page-world-timers.js";

/** @param {string} channel */
export function start(channel) {
  openChannel(channel);
  reportListeners();
  reportShadowRoots();
  watchTimers();
}
