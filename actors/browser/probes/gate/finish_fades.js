// Finishes the fades and slides that a script drives, which `finishAnimations` cannot reach.

import { allRoots } from "../dom/tree.js";
import { tellClock } from "../page/page_scripts.js";
import { finishAnimations, nextFrame } from "../page/scroll_and_settle.js";

// They follow the page's clock, so that is advanced. Those that draw each frame need one more
// frame.
export async function finishFades() {
  if (!tellClock("finish")) return;
  await nextFrame();
  finishAnimations(allRoots());
}
