// Lists a page's broken images, its links, its controls and its sideways overflow.

import { labelledBy, pictureName, writtenIn } from "../dom/names_and_landmarks.js";
import { centre, hasSize, intersect, screenRect } from "../dom/rects.js";
import {
  allRoots,
  elementsAt,
  encloses,
  everywhere,
  is,
  lineage,
  nearest,
  resolve,
  Selectors,
  tidy,
} from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";
import { askWatcher, findListeners } from "../page/page_scripts.js";
import { mainScroller, moveTo } from "../page/scroll_and_settle.js";
import { readShownErrors } from "../page/shown_errors.js";
import { onPage, scopeOf } from "./list_elements.js";
import { nameByContent } from "./name_elements.js";

const CLICKED = `a[href], button, summary, select, textarea, input:not([type=hidden]),
  [role=button], [role=link], [role=tab], [role=switch], [role=checkbox], [role=menuitem]`;
const MOST_INSPECTED = 1500; // This limits the links, and separately the controls.
const LONGEST_CAPTION = 80;

export async function inspectHealth({ selector, ignore }) {
  const [scope, roots, selectors] = [scopeOf(selector), allRoots(), new Selectors()];
  const visibility = new Visibility({ scrolling: true });
  const ignored = ignore.flatMap(resolve);
  const inScope = (wanted) => everywhere(wanted, roots).filter((at) => encloses(scope, at));
  const isCompared = (at) => !ignored.some((other) => encloses(other, at));
  const locate = (at, label = captionOf(at)) => ({
    label,
    selector: selectors.of(at),
    box: visibility.sees(at) ? onPage(at.getBoundingClientRect()) : null,
  });
  const images = await keepUndecodable(inScope("img[src]:not([src='']), img[srcset]"));
  const anchors = inScope("a:not(svg *)").slice(0, MOST_INSPECTED);
  const stray = findStrayFragments(anchors.filter((at) => visibility.sees(at)));
  const controls = inScope(CLICKED).filter((at) => isCompared(at) && visibility.sees(at));
  const wide = findOverflow(scope, visibility);
  return {
    shown: readShownErrors(roots),
    wants_worker: askWatcher("wantsWorker") === true,
    images: images.map((at) => ({ ...locate(at), address: at.currentSrc || at.src })),
    links: anchors.map((at) => ({
      ...locate(at),
      address: at.href.slice(0, 2000),
      is_compared: isCompared(at),
      has_no_target: stray.has(at),
    })),
    overflow: wide && { ...locate(wide.element, nameByContent(wide.element)), excess: wide.excess },
    controls: findObstacles(controls.slice(0, MOST_INSPECTED), locate, selectors),
  };
}

function captionOf(element) {
  const caption = /^(?:submit|button|reset)$/.test(element.type) ? element.value : "";
  const own = element.labels?.[0] ?? element;
  const hint = element.getAttribute("placeholder") ?? element.getAttribute("name");
  const label = writtenIn(own, LONGEST_CAPTION) || labelledBy(element) || pictureName(element);
  return tidy(is(element, "select, textarea") && own === element ? hint : label || caption || hint);
}

// An SVG with no size of its own also has no natural width, so only a failure to decode counts.
async function keepUndecodable(images) {
  const empty = images.filter((at) => at.complete && !at.naturalWidth && at.checkVisibility());
  const decoded = await Promise.allSettled(empty.map((at) => at.decode()));
  return empty.filter((_, index) => decoded[index].status === "rejected");
}

// Returns the links to a place that the page lacks. A script may give such a link another job.
function findStrayFragments(anchors) {
  const here = location.href.split("#")[0];
  const isScripted = (at) =>
    at.getAttributeNames().some((n) => /^(?:data-|on|role|aria-[ceh])/.test(n));
  const hasTarget = (at, name) =>
    document.getElementsByName(name).length ||
    [at.getRootNode(), document].some((root) => root.getElementById(name));
  const stray = anchors.filter((at) => {
    const name = at.hash.slice(1);
    const decoded = new URLSearchParams(`n=${name}`).get("n");
    const isPlace = at.href.split("#")[0] === here && /^(?!top$)[\p{L}%][^/]+$/u.test(name);
    return isPlace && !isScripted(at) && !hasTarget(at, name) && !hasTarget(at, decoded);
  });
  if (
    !stray.length ||
    askWatcher("pageEvents")?.some((type) => /^(?:hashchange|click)$/.test(type))
  ) {
    return new Set();
  }
  const { press } = findListeners();
  return new Set(stray.filter((at) => !nearest(at, (outer) => press.has(outer))));
}

// Returns how far the page scrolls sideways, and the element that reaches furthest.
function findOverflow(scope, visibility) {
  const root = document.documentElement;
  const { scrollWidth, clientWidth } = document.scrollingElement ?? root;
  const isHidden = (at) => /hidden|clip/.test(getComputedStyle(at ?? root).overflowX);
  const excess = scrollWidth - clientWidth;
  if (excess <= 1 || isHidden(root) || isHidden(document.body)) return null;
  const isContained = (at) =>
    [...lineage(at)].slice(1, -2).some((outer) => getComputedStyle(outer).overflowX !== "visible");
  const reach = (at) => {
    const { left, right } = at.getBoundingClientRect();
    return Math.round(Math.max(right + scrollX - clientWidth, -left - scrollX));
  };
  const all = everywhere("body *, :host *").filter((at) => !visibility.of(at)?.isPinned);
  const isWide = (at) => Math.abs(reach(at) - excess) <= 1;
  // Text that cannot wrap overflows a box that is itself narrow enough.
  const element =
    all.find((at) => isWide(at) && !isContained(at)) ??
    all.findLast(
      (at) => at.scrollWidth > at.clientWidth + 1 && at.clientWidth && !isContained(at),
    ) ??
    document.body;
  return scope === root || encloses(scope, element) ? { element, excess } : null;
}

// Scrolls to each control and back within one task, so the page has no time to react.
function findObstacles(controls, locate, selectors) {
  const [scroller, located] = [mainScroller(), controls.map((at) => locate(at))];
  const top = scroller.scrollTop;
  const obstacles = controls.map((control) => {
    if (is(control, ":disabled, [aria-disabled=true]")) return "it is disabled";
    if (nearest(control, "[inert]")) return "it is inert";
    let cover = findCover(control);
    if (cover !== null) {
      const [, y] = centre(control.getBoundingClientRect());
      moveTo(scroller, scroller.scrollTop + y - innerHeight / 2);
      cover = findCover(control);
    }
    if (cover === control) return "it has `pointer-events: none`";
    return cover ? `${selectors.of(cover)} covers it` : "";
  });
  moveTo(scroller, top);
  return located.map((each, index) => ({ ...each, obstacle: obstacles[index] }));
}

// Returns what takes the control's clicks, or null if nothing else does. It returns the control if
// that ignores the pointer, and undefined if it is out of sight.
function findCover(control) {
  const handles = [control, ...(control.labels ?? [])];
  const stacks = handles
    .flatMap((at) => [...at.getClientRects()])
    .map((rect) => intersect(rect, screenRect()))
    .filter(hasSize)
    .flatMap(({ left, top, right, bottom }) =>
      [0.5, 0.15, 0.85].map((share) => [
        left + share * (right - left),
        top + share * (bottom - top),
      ]),
    );
  const isOwn = (at) => handles.some((handle) => encloses(handle, at));
  let cover;
  for (const point of stacks) {
    const stack = elementsAt(...point);
    if (stack[0] && (isOwn(stack[0]) || stack[0] === control.getRootNode().host)) return null;
    if (stack.some(isOwn)) cover ??= stack[0];
  }
  return getComputedStyle(control).pointerEvents === "none" ? control : cover;
}
