// Runs numbers that count up to their final values, by advancing the page's clock in ticks.

import { allRoots, parentOf } from "../dom/tree.js";

const TICKS_PER_SECOND = 20; // standalone/clock.js sets the length of a tick.
const MOST_TICKS = 30 * TICKS_PER_SECOND;
const TRIAL = { quietTicks: TICKS_PER_SECOND, realMs: 300 };
const COUNTING = { quietTicks: 2 * TICKS_PER_SECOND, realMs: 4000 };
const LONGEST_COUNTED = 200;
const A_TIME = /\d:\d\d/;

// The elements whose numbers never stopped changing. Those numbers are not quoted.
export const stillCounting = new Set();
const neverQuiet = new WeakSet();

// Returns true if a number changed.
export async function finishCounters() {
  if (!tick()) return false;
  const written = new Map(); // For each element, the last ticks that rewrote and changed it.
  let ticks = 0;
  let lastWrite = 0;
  const observer = new MutationObserver((records) => {
    for (const { element, hasChanged } of records.map(readRewrite).filter(Boolean)) {
      const changed = hasChanged ? ticks : written.get(element)?.changed;
      written.set(element, { rewritten: ticks, changed });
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
    isQuiet = ticks - lastWrite > limits().quietTicks || !(tick() || (await tickLater()));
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

function tick() {
  return !dispatchEvent(new Event("evident:tick", { cancelable: true }));
}

async function tickLater() {
  await new Promise((done) => setTimeout(done, 4));
  return tick();
}

function nextTask() {
  return new Promise((done) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = done;
    channel.port2.postMessage(null);
  });
}

// Describes a mutation if it wrote a number over a number.
function readRewrite({ type, target, oldValue, removedNodes, addedNodes }) {
  const textOf = (nodes) => [...nodes].map((node) => node.textContent).join("");
  const isText = type === "characterData";
  const element = isText ? parentOf(target) : target;
  const texts = isText ? [oldValue, target.data] : [textOf(removedNodes), textOf(addedNodes)];
  const isNumber = (text) =>
    text.length <= LONGEST_COUNTED && /\d/.test(text) && !A_TIME.test(text);
  if (!element || neverQuiet.has(element) || !texts.every(isNumber)) return null;
  const [before, after] = texts.map((text) => text.replace(/\D/g, ""));
  return { element, hasChanged: before !== after };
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
