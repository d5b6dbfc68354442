// Lets the mouse move over the page without hovering over any of its elements, or seeming to leave.

import { restyle } from "../dom/restyle.js";

const shield = document.createElement("evident-shield");
const LEAVING = ["mouseout", "mouseleave", "pointerout", "pointerleave"];

export function raiseShield() {
  restyle(shield, { position: "fixed", inset: "0", "z-index": "2147483647" });
  (document.body ?? document.documentElement).append(shield);
  for (const type of LEAVING) addEventListener(type, muteAtShield, true);
}

export function lowerShield() {
  shield.remove();
  for (const type of LEAVING) removeEventListener(type, muteAtShield, true);
}

// Many pages show an offer when the mouse leaves the window.
function muteAtShield(event) {
  if (!event.relatedTarget) event.stopImmediatePropagation();
}
