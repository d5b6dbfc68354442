// Detects password fields, CAPTCHAs, spinners and graphics, which tell a page from a substitute.

import { isPainted } from "../dom/backgrounds.js";
import { hintsOf, landmarkOf } from "../dom/names_and_landmarks.js";
import { area } from "../dom/rects.js";
import { encloses, everywhere, is, nearest } from "../dom/tree.js";

const TYPED_FIELDS =
  "textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=submit], [type=button], [type=search], [type=password])";
const CAPTCHAS =
  ".cf-turnstile, .g-recaptcha, .h-captcha, #px-captcha, #challenge-form, altcha-widget, iframe[src*=captcha i], iframe[src*='challenges.cloudflare.com']";
const GRAPHICS =
  "img, svg, canvas, video, audio, iframe, frame, object, embed, input, select, textarea, button";
const BUSY = "[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow])";
const SPINNER_NAME =
  /(?:^|[\s_-])(?:spinner|spin|(?:pre-?)?loader|loading|skeleton|shimmer)(?:[\s_-]|$)|(?:Spinner|Loader|Skeleton)\b/;
const MAY_SPIN = `${BUSY}, [class*=spin i], [class*=load i], [id*=spin i], [id*=load i], [class*=skeleton i], [class*=shimmer i], [class*=animate-pulse]`;
const LARGEST_SPINNER = 160 * 160;

export function isNamedAsLoader(element) {
  return SPINNER_NAME.test(hintsOf(element)) || /splash/i.test(hintsOf(element));
}

// Reads the whole page, or only `part` of it.
export function readSigns(visibility, roots, part = document.documentElement) {
  const inPart = (selector) => everywhere(selector, roots).filter((at) => encloses(part, at));
  const seen = (selector) => inPart(selector).filter((element) => visibility.sees(element));
  const isOwn = (element) => landmarkOf(element) === "main";
  const spinners = [
    ...new Set([...seen(MAY_SPIN).filter(isSpinner), ...findRotatingElements(visibility, roots)]),
  ];
  const isGraphic = (element) =>
    isOwn(element) && visibility.sees(element) && !nearest(element, (at) => spinners.includes(at));
  const hasPicture = (element) => getComputedStyle(element).backgroundImage.includes("url(");
  return {
    password_field: seen("input[type=password]").some(isOwn),
    other_fields: seen(TYPED_FIELDS).filter(isOwn).length,
    captcha: inPart(CAPTCHAS).some(
      (at) => at.checkVisibility() && !nearest(at, ".grecaptcha-badge, button"),
    ),
    spinner: spinners.some((element) => encloses(part, element) && isOwn(element)),
    main_region: inPart("main, [role=main], router-outlet, #root, #app, #__next").length > 0,
    graphics:
      inPart(GRAPHICS).some(isGraphic) ||
      inPart("body *").some((at) => hasPicture(at) && isGraphic(at)),
  };
}

function isSpinner(element) {
  if (is(element, BUSY)) return true;
  const isNamed = SPINNER_NAME.test(hintsOf(element)) || /animate-pulse/.test(hintsOf(element));
  const drawn = (at) =>
    isPainted(at) ||
    getComputedStyle(at).borderTopWidth !== "0px" ||
    at.getAnimations({ subtree: true }).length;
  // A lazy image is not a spinner, and nor is content in a wrapper that was once loading.
  const isPicture = is(element, "img") && !/spin|loader/i.test(hintsOf(element));
  return (
    isNamed &&
    !isPicture &&
    !element.textContent.trim() &&
    [element, ...element.children].some(drawn)
  );
}

// Finds small elements with no text that rotate forever, whatever they are called.
function findRotatingElements(visibility, roots) {
  const turns = ({ effect }) =>
    effect?.getComputedTiming().endTime === Infinity &&
    effect.getKeyframes().some((frame) => frame.rotate || /rotate/.test(frame.transform));
  return roots
    .flatMap((root) => root.getAnimations())
    .filter(turns)
    .map(({ effect }) => effect.target)
    .filter(
      (at) =>
        !at.textContent.trim() && visibility.rects(at).some((r) => area(r) <= LARGEST_SPINNER),
    );
}
