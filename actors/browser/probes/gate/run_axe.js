// Runs axe-core, and prepares the text that it could not judge for measurement from pixels.

import { backdropOf, contrastOf, over, rgba } from "../dom/colours.js";
import { isField } from "../dom/form_fields.js";
import { restyle, undoAll } from "../dom/restyle.js";
import {
  childrenOf,
  encloses,
  everywhere,
  lineage,
  nearest,
  Selectors,
  tidy,
} from "../dom/tree.js";
import { textRects, Visibility } from "../dom/visibility.js";
import { finishFades } from "./finish_fades.js";
import { onPage, scopeOf } from "./list_elements.js";
import { QuickContrast } from "./quick_contrast.js";

const LEVELS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
const EXTRA_RULES = ["empty-heading", "heading-order"];
const ANY_RULE = "blink"; // axe-core refuses to run no rule at all.
// These rules are about a whole page. In a frame, axe-core would wrongly apply them to the frame.
const OF_WHOLE_PAGE = `aria-hidden-body bypass document-title heading-order html-has-lang
  html-xml-lang-mismatch meta-viewport`.split(/\s+/);
// The least spacing that WCAG 1.4.12 lets a page fix, as a share of the font size.
const SPACINGS = { "letter-spacing": 0.12, "word-spacing": 0.16, "line-height": 1.5 };
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

const glyphUndo = [];
let unmeasured = [];

export async function runAxe({ selector, contrast, most_text, only }) {
  await finishFades();
  const scope = scopeOf(selector);
  const holders = textHolders(scope);
  const legibility = new QuickContrast();
  const cleared = new Set(
    holders.slice(most_text).filter((at) => legibility.hasContrast(at, Math.max(3, contrast))),
  );
  const rule = axe._audit.rules.find(({ id }) => id === "color-contrast");
  rule.usualMatches ??= rule.matches;
  // A row of symbols is not text in a human language, so no contrast is required of it.
  rule.matches = (node, ...rest) =>
    !cleared.has(node) && LETTER_OR_DIGIT.test(ownText(node)) && rule.usualMatches(node, ...rest);
  const contrastRatio = { normal: { expected: contrast }, large: { expected: 3 } };
  // The rules are named, since a tag would leave out the experimental and the deprecated ones.
  const rules = [...axe.getRules(LEVELS).map(({ ruleId }) => ruleId), ...EXTRA_RULES].filter(
    (id) => !only || only.includes(id) || id === ANY_RULE,
  );
  const mayLockOrientation = hasOrientationQuery();
  const found = await axe.run(selector ? scope : document, {
    runOnly: rules.filter((id) => window === top || !OF_WHOLE_PAGE.includes(id)),
    checks: { "color-contrast": { options: { contrastRatio } } },
    resultTypes: ["violations", "incomplete"],
    elementRef: true,
    selectors: false, // Otherwise axe-core computes a selector for every element that passes.
    iframes: false,
    preload: mayLockOrientation && { assets: ["cssom"], timeout: 2000 },
  });
  const nodes = (results) => results.flatMap((each) => each.nodes.map((node) => [each, node]));
  const doubts = nodes(found.incomplete).filter(
    ([{ id }]) => id !== "css-orientation-lock" || mayLockOrientation,
  );
  const isMeasurable = ([{ id }, { element }]) =>
    id === "color-contrast" && !(ownText(element).length === 1 && element.ariaLabel);
  unmeasured = doubts.filter(isMeasurable).map(([, node]) => node.element);
  const impacts = new Map(axe._audit.rules.map(({ id, impact }) => [id, impact]));
  const matters = ([{ id }, { element }]) =>
    id !== "avoid-inline-spacing" || holders.some((holder) => fixesSpacingOf(element, holder));
  const hints = placeholderFlaws(scope, contrast);
  axe.setup(); // We want its selectors, which use the classes that a developer can search for.
  const outcome = {
    violations: [
      ...nodes(found.violations).filter(matters).map(axeFlaw),
      ...hints.filter(({ ratio }) => ratio),
    ],
    doubts: [
      ...doubts.filter((doubt) => !isMeasurable(doubt)).map(axeFlaw),
      ...hints.filter(({ ratio }) => !ratio),
    ],
    texts: doubts
      .filter(isMeasurable)
      .map((doubt) => ({ flaw: axeFlaw(doubt), ...glyphsOf(doubt[1].element) })),
    passed: Object.fromEntries(found.passes.map(({ id }) => [id, impacts.get(id) ?? "moderate"])),
  };
  axe.teardown();
  return outcome;
}

// Giving axe-core the style sheets is slow, and only its rule about orientation reads them.
function hasOrientationQuery() {
  return [...document.styleSheets].some((sheet) => {
    try {
      return [sheet, ...sheet.cssRules].some(({ media }) =>
        media?.mediaText.includes("orientation"),
      );
    } catch {
      return false; // The sheet is from another origin.
    }
  });
}

// "none" hides the glyphs. "thick" draws them so wide that their middles are not blended at all.
export function paintGlyphs(how) {
  undoAll(glyphUndo);
  const styles = unmeasured.map((element) => getComputedStyle(element));
  const strokes = styles.map(({ fontSize, webkitTextFillColor }) => {
    return `${Math.max(3.2, 0.12 * Number.parseFloat(fontSize))}px ${webkitTextFillColor}`;
  });
  for (const [at, element] of how === "usual" ? [] : unmeasured.entries()) {
    const stroke = how === "thick" ? strokes[at] : "0px transparent";
    const paint = { "-webkit-text-fill-color": "transparent", "-webkit-text-stroke": stroke };
    restyle(element, { transition: "none", ...paint }, glyphUndo);
  }
}

export function flawOf(rule, element, message, selector = new Selectors().of(element)) {
  const named = ["id", "name", "href", "src"].map((name) => element.getAttribute(name) ?? "");
  const isWhole = element === document.documentElement || element === document.body;
  const text = isWhole ? "" : tidy(element.textContent).slice(0, 80);
  const what = [element.localName, ...named.map((value) => value.slice(0, 200)), text].join("|");
  const [id, name, href, src] = named;
  const [address, fragment = ""] = href.split("#");
  // Wrappers come and go without moving an element to another part of the page.
  const place = [...lineage(element)]
    .map((at) => at.localName)
    .filter((tag, depth) => !depth || !/^(?:div|span)$/.test(tag));
  return {
    rule,
    selector,
    message,
    text: isField(element) ? "" : text,
    what,
    shape: [...place, address.slice(0, 200), src.slice(0, 200), text].join("|"),
    names: [id, name, fragment].map((value) => value.slice(0, 200)),
    box: onPage(element.getBoundingClientRect()),
  };
}

function axeFlaw([result, node]) {
  const checks = [...node.any, ...node.all, ...node.none];
  const data = checks.find((check) => check.id === "color-contrast")?.data;
  const selector = [axe.utils.getSelector(node.element)].flat().join(" >>> ");
  const why = checks.map((check) => check.message).slice(0, 3);
  return {
    ...flawOf(result.id, node.element, `${result.help}. ${why.join("; ")}`, selector),
    tags: result.tags,
    impact: node.impact ?? result.impact ?? "moderate",
    ...(data?.contrastRatio > 1 && {
      ratio: data.contrastRatio,
      required: Number.parseFloat(data.expectedContrastRatio),
      colours: `${data.fgColor} on ${data.bgColor}`,
    }),
  };
}

// Checks placeholders, which axe-core skips. A flaw without a ratio could not be measured.
function placeholderFlaws(scope, contrast) {
  const visibility = new Visibility({ scrolling: true });
  const fields = everywhere(":placeholder-shown:enabled").filter(
    (at) => LETTER_OR_DIGIT.test(at.placeholder) && encloses(scope, at) && visibility.sees(at),
  );
  return fields.flatMap((field) => {
    const style = getComputedStyle(field, "::placeholder");
    const [ink, background] = [rgba(style.color, Number(style.opacity)), backdropOf(field)];
    if (ink[3] === 0) return []; // The field has a floating label instead.
    const flaw = (said) => flawOf("placeholder-contrast", field, `Its placeholder ${said}`);
    if (!background) return [flaw("lies over a picture or a gradient")];
    const ratio = Math.floor(contrastOf(over(ink, background), background) * 100) / 100;
    const required = isLarge(style) ? 3 : contrast;
    if (ratio >= required) return [];
    return [{ ...flaw(`has ${ratio}:1, and needs ${required}:1`), ratio, required }];
  });
}

function isLarge({ fontSize, fontWeight }) {
  return Number.parseFloat(fontSize) >= (Number(fontWeight) >= 700 ? 18.66 : 24);
}

// Spacing is judged where it reaches visible text, whose font may be smaller than its parent's.
function fixesSpacingOf(element, holder) {
  const isSetBy = (at, name) =>
    !/^(?:inherit|unset|)$/.test(at.style?.getPropertyValue(name) ?? "");
  const style = getComputedStyle(holder);
  const pixels = (name) => Number.parseFloat(style.getPropertyValue(name)) || 0;
  return Object.entries(SPACINGS).some(
    ([name, least]) =>
      element.style.getPropertyPriority(name) &&
      pixels(name) < least * pixels("font-size") - 0.005 &&
      nearest(holder, (at) => at === element || isSetBy(at, name)) === element,
  );
}

function textNodesOf(element) {
  return [...childrenOf(element)].filter((node) => node.nodeType === Node.TEXT_NODE);
}

function ownText(element) {
  const typed = /^(?:input|select|textarea)$/.test(element.localName) ? element.value : "";
  return tidy(
    typed ||
      textNodesOf(element)
        .map((node) => node.data)
        .join(""),
  );
}

// Returns the visible elements that have text of their own, with the largest font first.
function textHolders(scope) {
  const visibility = new Visibility({ scrolling: true });
  const holders = everywhere("body, body *, :host *").filter(
    (at) => ownText(at) && encloses(scope, at) && visibility.sees(at),
  );
  const size = (element) => Number.parseFloat(visibility.of(element).style.fontSize);
  return holders.sort((a, b) => size(b) - size(a));
}

function glyphsOf(element) {
  const style = getComputedStyle(element);
  const size = Number.parseFloat(style.fontSize);
  const words = textNodesOf(element).flatMap((node) =>
    [...node.data.matchAll(/[\p{L}\p{N}]+/gu)].flatMap(({ 0: word, index }) =>
      textRects(node, index, index + word.length),
    ),
  );
  return { words: words.map(onPage), size, is_large: isLarge(style) };
}
