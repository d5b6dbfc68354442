// Waits for a page to stop changing, and scrolls it to trigger its lazy content.

import { area, intersect, screenRect } from "../dom/rects.js";
import { restyle } from "../dom/restyle.js";
import { allRoots, everywhere, parentOf } from "../dom/tree.js";
import { finishCounters, keepCounted, showsZero } from "./counters.js";
import { tellClock } from "./page_scripts.js";

const QUIET_FRAMES = 2;
const WATCH_MS = 200;
const LATE_FRAME_MS = 100;
const MOST_ZEROS = 40;
const NUDGE_MS = 0.01;

let drawing = null;

// No frames are drawn while a stylesheet blocks rendering, so a timer limits the wait. Neither
// comes in a frame that may run no scripts.
export function nextFrame() {
  if (matchMedia("(scripting: none)").matches) return Promise.resolve();
  return new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, LATE_FRAME_MS);
  });
}

// Advances the page's clock by at most `seconds`, and runs the timers that come due. It stops after
// a long timer, so that its effect can be read. Returns null if no timer is left.
export function skipTime(seconds) {
  let skipped = null;
  const note = (event) => {
    skipped = event.detail / 1000;
  };
  addEventListener("evident:skipped", note);
  dispatchEvent(new CustomEvent("evident:skip", { detail: seconds * 1000 }));
  removeEventListener("evident:skipped", note);
  return Number.isFinite(skipped) ? skipped : null;
}

export function finishAnimations(roots) {
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (animation.timeline !== document.timeline || animation.playState !== "running") continue;
    const endless = animation.effect?.getComputedTiming().endTime === Infinity;
    if (endless || !animation.playbackRate) pause(animation);
    else animation.finish();
  }
}

// The compositor may have drawn a frame or two more than the page knows of. It keeps showing the
// last of them unless the page's own value changes, so the animation is moved a little.
function pause(animation) {
  animation.pause();
  animation.ready.then(
    () => {
      animation.currentTime += NUDGE_MS;
    },
    () => {}, // The page has cancelled it.
  );
}

function observeChanges(roots, onChange) {
  const observer = new MutationObserver(onChange);
  const everything = { subtree: true, childList: true, characterData: true, attributes: true };
  for (const root of roots) observer.observe(root, everything);
  return observer;
}

export async function watchForCalm() {
  const roots = allRoots();
  let changed = false;
  let rewritten = false;
  const observer = observeChanges(roots, (records) => {
    changed = true;
    rewritten ||= records.some((record) => record.type !== "attributes");
  });
  const until = performance.now() + WATCH_MS;
  let quiet = 0;
  while (quiet < QUIET_FRAMES && performance.now() < until) {
    finishAnimations(roots);
    const height = document.documentElement?.scrollHeight;
    changed = false;
    await nextFrame();
    quiet = changed || height !== document.documentElement?.scrollHeight ? 0 : quiet + 1;
  }
  observer.disconnect();
  if (document.readyState === "loading") return "loading";
  if (quiet === QUIET_FRAMES) return "calm";
  return rewritten ? "rewriting" : "moving";
}

// Returns the document, or the large box that scrolls in its place.
export function mainScroller() {
  const page = document.scrollingElement ?? document.documentElement;
  if (page.scrollHeight > innerHeight * 1.2) return page;
  const screen = screenRect();
  const shown = (element) => area(intersect(element.getBoundingClientRect(), screen));
  const boxes = everywhere("body, body *, :host *").filter(
    (element) =>
      element.scrollHeight > element.clientHeight + 20 &&
      element.clientHeight > 0 &&
      /auto|scroll/.test(getComputedStyle(element).overflowY) &&
      (element !== document.body ||
        getComputedStyle(document.documentElement).overflow !== "visible"),
  );
  const [largest] = boxes.sort((a, b) => shown(b) - shown(a));
  return largest && shown(largest) > 0.35 * area(screen) ? largest : page;
}

export function pageOf(scroller) {
  const isDocument = scroller === (document.scrollingElement ?? document.documentElement);
  const window = isDocument ? visualViewport.height : Math.min(scroller.clientHeight, innerHeight);
  return { isDocument, window, height: scroller.scrollHeight, top: scroller.scrollTop };
}

export function moveTo(scroller, top) {
  const was = scroller.scrollTop;
  scroller.scrollTo({ top, behavior: "instant" });
  if (scroller.scrollTop !== was) drawing = nextFrame();
}

// A picture taken before the frame that follows a scroll can still show the old position.
export function drawn() {
  return drawing;
}

// Scrolls from `from` until `limit` is on the screen. Returns how far, and whether the page
// reacted.
export async function scrollThrough({ from, limit }) {
  const scroller = mainScroller();
  const { window } = pageOf(scroller);
  const roots = allRoots();
  const { faded, zeros, isHeldBack } = drawEverything(roots);
  const isStatic = !isHeldBack && pageOf(scroller).isDocument;
  if (isStatic && tellClock("unwatched")) return { reached: from, reacted: false };
  const end = () => Math.min(scroller.scrollHeight, limit);
  const height = scroller.scrollHeight;
  let reacted = false;
  const observer = observeChanges(roots, () => {
    reacted = true;
  });
  let top = from;
  await countUp(zeros);
  while (top + window < end()) {
    top += window * 0.9;
    moveTo(scroller, top);
    await nextFrame();
    // The page gets its scroll event after the frame, and often waits a little longer.
    for (let turn = 0; turn < 3 && [...faded].some(isOnScreen); turn++) {
      if (turn) tellClock("hurry");
      await nextFrame();
      finishAnimations(roots);
      keepShown(faded);
    }
    await countUp(zeros);
  }
  await nextFrame();
  observer.disconnect();
  reacted ||= scroller.scrollHeight !== height || tellClock("hurry");
  reacted ||= await finishCounters();
  return { reached: scroller.scrollTop, reacted };
}

// Finishes the counters among these zeros that are on the screen.
async function countUp(zeros) {
  const shown = [...zeros].filter(isOnScreen);
  if (!shown.length) return;
  await nextFrame(); // The page learns of the scroll a frame later.
  await finishCounters();
  for (const element of shown) {
    if (!showsZero(element) && zeros.delete(element)) keepCounted(element);
  }
}

function isOnScreen(element) {
  return area(intersect(element.getBoundingClientRect(), screenRect())) > 0;
}

// Turns off lazy rendering. Returns the faded-out elements, which scrolling may fade in, and the
// zeros, which it may count up.
function drawEverything(roots) {
  const [faded, zeros] = [new Set(), new Set()];
  let isHeldBack = false;
  for (const element of everywhere("html, body, body *, :host *", roots)) {
    const style = getComputedStyle(element);
    isHeldBack ||= element.loading === "lazy" || style.contentVisibility === "auto";
    isHeldBack ||= (style.animationTimeline ?? "auto") !== "auto";
    isHeldBack ||= element.localName === "iframe" && style.display !== "none";
    if (element.loading === "lazy") element.loading = "eager";
    if (style.contentVisibility === "auto") {
      restyle(element, { "content-visibility": "visible", contain: "layout style paint" });
    }
    if (style.scrollSnapType.match(/^(?:y|both|block)/))
      restyle(element, { "scroll-snap-type": "none" });
    const isOut =
      style.opacity === "0" || (style.visibility === "hidden" && !faded.has(parentOf(element)));
    if (isOut && style.position !== "fixed" && element.textContent.trim()) faded.add(element);
    if (zeros.size < MOST_ZEROS && showsZero(element)) zeros.add(element);
  }
  return { faded, zeros, isHeldBack };
}

// Keeps faded-in sections visible, since many pages fade them out again as they scroll away.
function keepShown(faded) {
  for (const element of faded) {
    const { opacity, visibility, transform, filter, position } = getComputedStyle(element);
    if (Number(opacity) < 0.99 || visibility !== "visible" || position === "fixed") continue;
    // An animation overrides the inline style that the page will set.
    element.animate([{ opacity, visibility, transform, filter }], { fill: "forwards" });
    faded.delete(element);
  }
}
