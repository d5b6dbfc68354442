// Recognises the previous and next buttons of a carousel, which are never on or off.

import { hintsOf, writtenIn } from "../dom/names_and_landmarks.js";
import { nearest, parentOf, tidy } from "../dom/tree.js";

const SLIDE = "(?: (?:slide|item|image|photo|page|quote|review|testimonial|plan)s?)?";
const DIRECTIONS = [
  ["next", `(?:go to |show )?next${SLIDE}|weiter|suivant|siguiente|volgende|[›❯→>»▶]`, /next/i],
  [
    "previous",
    `(?:go to |show )?prev(?:ious)?${SLIDE}|zurück|précédent|anterior|vorige|[‹❮←<«◀]`,
    /prev(?!iew|ent)/i,
  ],
].map(([name, words, names]) => [name, new RegExp(`^\\W?\\s?(?:${words})\\s?\\W?$`, "iu"), names]);
const CAROUSEL = `[aria-roledescription=carousel i], [class*=carousel i], [class*=slider i],
  [class*=swiper i], [class*=splide i], [class*=glide i], [class*=slideshow i]`;
const LONGEST_ARROW = 2;

// Returns "next", "previous" or null.
export function directionOf(element, label) {
  const slide = element.getAttribute("data-bs-slide") ?? element.getAttribute("data-slide") ?? "";
  const names = label.length <= LONGEST_ARROW ? hintsOf(element) + slide : slide;
  return DIRECTIONS.find(([, words, name]) => words.test(label) || name.test(names))?.[0] ?? null;
}

// Returns the text of the slides that are out of view.
export function hiddenSlides(button, panel, visibility, limit) {
  const holdsSlides = (at) => writtenIn(at, 30).length >= 30;
  const carousel =
    panel ??
    nearest(parentOf(button), (at) => at.matches(CAROUSEL) && holdsSlides(at)) ??
    nearest(parentOf(button), holdsSlides);
  const hiddenIn = (element) =>
    visibility.sees(element) ? [...element.children].flatMap(hiddenIn) : writtenIn(element, limit);
  const parts = carousel ? [...carousel.children].filter((at) => !at.matches("script, style")) : [];
  return tidy(parts.flatMap(hiddenIn).join(" ")).slice(0, limit);
}
