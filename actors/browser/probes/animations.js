// Text that an animation shows only for part of its run: a ticker, a rotator, a fading banner.

import { writtenIn } from "./names.js";
import { allRoots } from "./tree.js";

const LONGEST_TEXT = 5000;
const restingTimes = new Map();

// The text in each animated element, seen or not, and the seconds that its animation takes.
export function animatedTexts() {
  return withText().map(({ effect }) => {
    const { delay, duration } = effect.getComputedTiming();
    return [writtenIn(effect.target, LONGEST_TEXT), (Math.max(0, delay) + duration) / 1000];
  });
}

// Stops those animations at this many seconds from their start. Null puts them back.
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
