// Runs numbers that count up to their final values, by advancing the page's clock in ticks.

import { allRoots, parentOf } from "../dom/tree.js";
import { tellClock } from "./page_scripts.js";

const TICKS_PER_SECOND = 20; // standalone/clock.js sets the length of a tick.
const MOST_TICKS = 30 * TICKS_PER_SECOND;
const TRIAL = { quietTicks: TICKS_PER_SECOND, realMs: 300 };
const COUNTING = { quietTicks: 2 * TICKS_PER_SECOND, realMs: 4000 };
const LONGEST_COUNTED = 200;
const MOST_TAKING_TURNS = 8;
const ZERO = /^\s*\D{0,3}0(?:[.,]0+)?\D{0,3}\s*$/;
const A_TIME = /\d:\d\d/;

// The elements whose numbers never stopped changing. Those numbers are not quoted.
const stillCounting = new Set();
const neverQuiet = new WeakSet();

// Returns true if a number changed.
export async function finishCounters() {
  if (!tellClock("tick")) return false;
  const written = new Map(); // For each element, the last ticks that rewrote and changed it.
  let ticks = 0;
  let lastWrite = 0;
  const observer = new MutationObserver((records) => {
    for (const { element, before, after } of readRewrites(records)) {
      const { changed, earlier = new Set() } = written.get(element) ?? {};
      // A number that comes back is one of several that take turns, and each of those is real.
      if (before !== after && earlier.has(after) && earlier.size <= MOST_TAKING_TURNS) {
        written.delete(element);
        neverQuiet.add(element);
        continue;
      }
      earlier.add(before);
      written.set(element, {
        rewritten: ticks,
        changed: before === after ? changed : ticks,
        earlier,
      });
      lastWrite = ticks;
    }
  });
  const watched = { subtree: true, childList: true, characterDataOldValue: true };
  for (const root of allRoots()) observer.observe(root, watched);
  const began = performance.now();
  const limits = () => (written.size ? COUNTING : TRIAL);
  let isQuiet = false;
  while (!isQuiet && ++ticks <= MOST_TICKS && performance.now() - began < limits().realMs) {
    // A framework draws in one task, and starts its next timer in another.
    await nextTask();
    await nextTask();
    isQuiet =
      ticks - lastWrite > limits().quietTicks || !(tellClock("tick") || (await tickLater()));
  }
  await nextTask();
  observer.disconnect();
  const isRecent = (at) => !isQuiet && ticks - at <= COUNTING.quietTicks;
  for (const [element, { rewritten, changed }] of written) {
    if (isRecent(rewritten)) neverQuiet.add(element);
    if (isRecent(changed)) stillCounting.add(element);
  }
  return [...written.values()].some(({ changed }) => changed !== undefined);
}

async function tickLater() {
  await new Promise((done) => setTimeout(done, 4));
  return tellClock("tick");
}

function nextTask() {
  return new Promise((done) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = done;
    channel.port2.postMessage(null);
  });
}

// Returns each element in which these mutations wrote a number over a number. jQuery removes the old
// text in one mutation, and adds the new in another.
function readRewrites(records) {
  const textOf = (nodes) => [...nodes].map((node) => node.textContent).join("");
  const rewrites = new Map();
  for (const { type, target, oldValue, removedNodes, addedNodes } of records) {
    const isText = type === "characterData";
    const element = isText ? parentOf(target) : target;
    if (!element || type === "attributes" || neverQuiet.has(element)) continue;
    const earlier = rewrites.get(element);
    const before = earlier?.before || (isText ? oldValue : textOf(removedNodes));
    const after = (isText ? target.data : textOf(addedNodes)) || earlier?.after;
    rewrites.set(element, { element, before, after });
  }
  const isNumber = (text) =>
    text?.length <= LONGEST_COUNTED && /\d/.test(text) && !A_TIME.test(text);
  // A counter keeps its words, although it may gain a unit such as "k".
  const words = (text) => text.replace(/[^\p{L}]+\p{L}?(?!\p{L})|[^\p{L}]/gu, "");
  return [...rewrites.values()].filter(
    ({ before, after }) => isNumber(before) && isNumber(after) && words(before) === words(after),
  );
}

// Tests whether an element shows only a zero, as a counter does before it is scrolled into view.
export function showsZero(element) {
  return !element.firstElementChild && ZERO.test(element.textContent);
}

// Keeps a finished counter at its value, since some go back to zero when they are scrolled away.
export function keepCounted(element) {
  const counted = element.textContent;
  let node = element.firstChild; // The same node is put back, since a capture may be measuring it.
  const restore = () => {
    const { top, bottom } = element.getBoundingClientRect();
    if (element.textContent === counted) node = element.firstChild;
    if (!showsZero(element) || (bottom > 0 && top < innerHeight)) return;
    node.textContent = counted;
    element.replaceChildren(node);
  };
  const watched = { subtree: true, childList: true, characterData: true };
  new MutationObserver(restore).observe(element, watched);
}

// Returns the digits that are still changing, as parts of text nodes.
export function findCountingDigits() {
  return [...stillCounting].flatMap((element) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const parts = [];
    while (element.isConnected && walker.nextNode()) {
      const node = walker.currentNode;
      for (const { 0: digits, index } of node.data.matchAll(/\d(?:[\d.,]*\d)?/g)) {
        parts.push({ node, start: index, end: index + digits.length });
      }
    }
    return parts;
  });
}
