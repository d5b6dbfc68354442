// Finds text that an animation shows only part of the time, as in a ticker or a fading banner.

import { writtenIn } from "../dom/names_and_landmarks.js";
import { allRoots } from "../dom/tree.js";

const LONGEST_TEXT = 5000;
const restingTimes = new Map();

// Returns each animated element's text, visible or not, and its animation's length in seconds.
export function animatedTexts() {
  return withText().map(({ effect }) => {
    const { delay, duration } = effect.getComputedTiming();
    return [writtenIn(effect.target, LONGEST_TEXT), (Math.max(0, delay) + duration) / 1000];
  });
}

// Pauses those animations at this many seconds from their start. Null restores them.
export function seekAnimations(seconds) {
  for (const animation of withText()) {
    if (!restingTimes.has(animation)) restingTimes.set(animation, animation.currentTime);
  }
  for (const [animation, resting] of restingTimes) {
    animation.pause();
    animation.currentTime = seconds === null ? resting : seconds * 1000;
  }
}

function withText() {
  const holdsText = ({ effect, timeline }) =>
    timeline === document.timeline &&
    effect?.getComputedTiming().duration > 0 &&
    effect.target?.textContent.trim();
  return allRoots()
    .flatMap((root) => root.getAnimations())
    .filter(holdsText);
}
