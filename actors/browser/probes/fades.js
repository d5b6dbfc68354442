// Ending the fades and slides that a script drives, which `finishAnimations` cannot reach.

import { finishAnimations, nextFrame, tellClock } from "./motion.js";
import { allRoots } from "./tree.js";

// They follow the page's clock, so that is moved on. Those that draw each frame need one more.
export async function finishFades() {
  if (!tellClock("finish")) return;
  await nextFrame();
  finishAnimations(allRoots());
}
