// The calls that Python makes. They run in an isolated world, out of reach of the page's scripts.

import {
  aimAgain,
  aimControl,
  aimedState,
  aimLink,
  aimOpener,
  chooseAimedOption,
  forgetOpeners,
  hrefOf,
  rememberAimedIsOpen,
} from "./aim.js";
import { animatedTexts, seekAnimations } from "./animations.js";
import { paintGlyphs, runAxe } from "./audit.js";
import { frameBand, frameScreen, hold, release, setSubjects, steadyBoxes } from "./camera.js";
import { findControls } from "./controls.js";
import { ownCriteria } from "./criteria.js";
import { undrawnScripts } from "./glyphs.js";
import { readHead, refreshTarget, unreadFrames } from "./head.js";
import { beginWalk, endWalk, walkProgress } from "./keyboard.js";
import { hideWords, nextWords, recordWords } from "./legibility.js";
import {
  mainScroller,
  moveTo,
  pageOf,
  scrollThrough,
  skipTime,
  tellClock,
  watchForCalm,
} from "./motion.js";
import { labelledBy, landmarkOf, pictureName, writtenIn } from "./names.js";
import { findOverlays, hideOverlays } from "./overlays.js";
import {
  applyLegibility,
  beginReadingPixels,
  reading,
  readOverlayText,
  readText,
} from "./reading.js";
import { readSigns } from "./signs.js";
import { countMatches, freeze, survey } from "./things.js";
import { allRoots, everywhere, forksOf, Selectors, tidy } from "./tree.js";

const MOST_LINKS = 1500;
const LONGEST_LINK_TEXT = 200;

function describe(kept) {
  const { sight, reader } = reading;
  const selectors = new Selectors();
  const roots = allRoots();
  const blocks = kept.map((index) => reader.blocks[index]);
  const anchors = everywhere("a[href]", roots).filter((a) =>
    /^(?:https?|mailto|tel):/.test(hrefOf(a)),
  );
  const listed = anchors.slice(0, MOST_LINKS);
  const controls = findControls(sight, roots);
  setSubjects([...blocks, ...listed.map((whole) => ({ whole }))]);
  return {
    url: location.href,
    title: tidy(document.querySelector("title:not(svg *)")?.textContent).slice(0, 1000),
    head: readHead(roots),
    frames: unreadFrames(sight, roots),
    signs: readSigns(sight, roots),
    undrawn: undrawnScripts(blocks),
    selectors: blocks.map((block) => selectors.of(block.holder ?? block.owner)),
    forks: forksOf(blocks.map((block) => block.holder ?? block.owner)),
    links: listed.map((anchor) => linkOf(anchor, selectors)),
    more_links: anchors.length - listed.length,
    controls: controls
      .filter((control) => !control.barred)
      .map(({ element, kind, text, group, active, landmark, hint }) => {
        return { kind, selector: selectors.of(element), text, group, active, landmark, hint };
      }),
    barred: controls.filter((c) => c.barred).map(({ text, barred }) => ({ text, reason: barred })),
  };
}

function linkOf(anchor, selectors) {
  const { sight, reader } = reading;
  const visible = sight.sees(anchor);
  const shown = tidy(reader.textOfLink.get(anchor));
  const written = writtenIn(anchor, LONGEST_LINK_TEXT);
  const text = (
    shown || (visible ? pictureName(anchor) || written : written || pictureName(anchor))
  ).slice(0, LONGEST_LINK_TEXT);
  const spoken = labelledBy(anchor) || (written.length > text.length ? written : "");
  return {
    href: hrefOf(anchor),
    text,
    selector: selectors.of(anchor),
    visible,
    landmark: landmarkOf(anchor),
    label: spoken === text ? "" : spoken.slice(0, LONGEST_LINK_TEXT),
    element: reader.blockOfLink.get(anchor) ?? null,
    download: anchor.hasAttribute("download"),
  };
}

function scrollTo({ top, share }) {
  const scroller = mainScroller();
  const { height, window } = pageOf(scroller);
  moveTo(scroller, top ?? share * (height - window));
}

// Runs what the page has put off for a moment. True if there was anything.
function hurry() {
  const target = refreshTarget();
  if (!target || hurry.refreshed) return tellClock("hurry");
  hurry.refreshed = true;
  location.replace(target);
  return true;
}

const calls = {
  aimAgain,
  aimControl,
  aimedState,
  aimLink,
  aimOpener,
  animatedTexts,
  beginLegibility: beginReadingPixels,
  beginWalk,
  chooseAimedOption,
  countMatches,
  describe,
  endLegibility: applyLegibility,
  endWalk,
  extent: () => pageOf(mainScroller()),
  findOverlays,
  forgetOpeners,
  frameBand,
  frameScreen,
  freeze,
  hasTimers: () => skipTime(0) !== null,
  hideOverlays,
  hideWords,
  hold,
  hurry,
  nextWords,
  ownCriteria,
  paintGlyphs,
  readOverlayText,
  readText,
  recordWords,
  release,
  rememberAimedIsOpen,
  runAxe,
  scrollThrough,
  scrollTo,
  seekAnimations,
  skipTime,
  steadyBoxes,
  survey,
  walkProgress,
  watchForCalm,
};

// Half a surrogate pair is valid in JavaScript and nowhere else.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

globalThis.evident = async (name, argument) =>
  JSON.stringify((await calls[name](argument)) ?? null, wellFormed);
