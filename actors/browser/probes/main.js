// Lists the functions that Python calls. They run in an isolated world, out of the page's reach.

import {
  aimAgain,
  aimControl,
  aimedState,
  aimLink,
  aimOpener,
  aimOption,
  aimUnknownListbox,
  chooseAimedOption,
  forgetOpeners,
  hrefOf,
  leaveAimedListbox,
  rememberAimedIsOpen,
  rememberAimedOptions,
} from "./controls/click_points.js";
import { findControls, inspectPage } from "./controls/find_controls.js";
import { labelledBy, landmarkOf, pictureName, writtenIn } from "./dom/names_and_landmarks.js";
import { allRoots, everywhere, forksOf, Selectors, tidy } from "./dom/tree.js";
import { ownCriteria } from "./gate/extra_criteria.js";
import { inspectHealth } from "./gate/inspect_health.js";
import { beginWalk, endWalk, walkProgress } from "./gate/keyboard_focus.js";
import { countMatches, freeze, survey } from "./gate/list_elements.js";
import { paintGlyphs, runAxe } from "./gate/run_axe.js";
import { measureConcealment, measureContent } from "./page/concealed_text.js";
import { finishCounters } from "./page/counters.js";
import { listFields } from "./page/forms.js";
import {
  findFrame,
  forgetReveals,
  frameElements,
  labelFrame,
  revealInFrame,
  undoReveals,
} from "./page/frames.js";
import { readHead, refreshTarget } from "./page/metadata.js";
import { lowerShield, raiseShield } from "./page/mouse_shield.js";
import { findOverlays, hideOverlays } from "./page/overlays.js";
import { askWatcher, tellClock } from "./page/page_scripts.js";
import {
  frameBand,
  frameScreen,
  hold,
  measureScreen,
  placeFrame,
  release,
  revealSubject,
  setSubjects,
  steadyBoxes,
} from "./page/screenshot_boxes.js";
import {
  mainScroller,
  moveTo,
  pageOf,
  scrollThrough,
  skipTime,
  watchForCalm,
} from "./page/scroll_and_settle.js";
import { readShownErrors } from "./page/shown_errors.js";
import { readSigns } from "./page/wrong_page_signs.js";
import { animatedTexts, seekAnimations } from "./text/animated_text.js";
import { hideWords, nextWords, recordWords } from "./text/legibility.js";
import { undrawnScripts } from "./text/missing_fonts.js";
import {
  applyLegibility,
  beginReadingPixels,
  reading,
  readOverlayText,
  readText,
} from "./text/read_text.js";

const MOST_LINKS = 1500;
const LONGEST_LINK_TEXT = 200;

function describe(kept) {
  const { visibility, reader } = reading;
  const selectors = new Selectors();
  const roots = allRoots();
  const blocks = kept.map((index) => reader.blocks[index]);
  const anchors = everywhere("a[href]", roots).filter((a) =>
    /^(?:https?|mailto|tel):/.test(hrefOf(a)),
  );
  const listed = anchors.slice(0, MOST_LINKS);
  const controls = findControls(inspectPage(visibility), roots);
  setSubjects([...blocks, ...listed.map((whole) => ({ whole }))]);
  return {
    url: location.href,
    title: tidy(document.querySelector("title:not(svg *)")?.textContent).slice(0, 1000),
    head: readHead(roots),
    fields: listFields(visibility, roots, blocks),
    signs: readSigns(visibility, roots),
    errors: readShownErrors(roots),
    undrawn: undrawnScripts(blocks),
    selectors: blocks.map((block) => selectors.of(block.holder ?? block.owner)),
    forks: forksOf(blocks.map((block) => block.holder ?? block.owner)),
    links: listed.map((anchor) => linkOf(anchor, selectors)),
    more_links: anchors.length - listed.length,
    controls: controls
      .filter((control) => !control.barred)
      .map((control) => controlOf(control, selectors)),
    barred: controls.filter((c) => c.barred).map(({ text, barred }) => ({ text, reason: barred })),
  };
}

function controlOf(control, selectors) {
  const { element, kind, text, group, active, landmark, hint } = control;
  return {
    ...{ kind, selector: selectors.of(element), text, group, active, landmark, hint },
    turns_to: control.turnsTo,
    turns_off: control.turnsOff,
    is_inferred: control.isInferred,
    in_form: control.inForm,
  };
}

function linkOf(anchor, selectors) {
  const { visibility, reader } = reading;
  const visible = visibility.sees(anchor);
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

// Runs the page's short timers, or follows its `meta` refresh. Returns true if there were any.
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
  aimOption,
  aimUnknownListbox,
  animatedTexts,
  askWatcher,
  beginLegibility: beginReadingPixels,
  beginWalk,
  chooseAimedOption,
  countMatches,
  describe,
  endLegibility: applyLegibility,
  endWalk,
  extent: () => pageOf(mainScroller()),
  findFrame,
  findOverlays,
  finishCounters,
  forgetOpeners,
  frameBand,
  frameScreen,
  freeze,
  hasTimers: () => skipTime(0) !== null,
  hideOverlays,
  hideWords,
  hold,
  hurry,
  inspectHealth,
  labelFrame,
  leaveAimedListbox,
  lowerShield,
  measureConcealment,
  measureContent,
  measureScreen,
  nextWords,
  ownCriteria,
  paintGlyphs,
  placeFrame,
  raiseShield,
  readOverlayText,
  readText,
  recordWords,
  release,
  rememberAimedIsOpen,
  rememberAimedOptions,
  revealInFrame,
  forgetReveals,
  undoReveals,
  revealSubject,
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
// Python needs the element itself, and not JSON, to learn which frame it shows.
globalThis.evidentFrames = frameElements;
