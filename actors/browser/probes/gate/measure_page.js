// Measures how far a page's layout shifted as it loaded, and which of the machine's fonts it uses.

// A font that lacks a script leaves it to another font, so each script is measured apart.
const FONT_SAMPLES = {
  Latin: "Hamburgefonstiv 019",
  Cyrillic: "Жизнь",
  Greek: "Ζωή",
  Han: "日本語",
  Hangul: "한국어",
  Arabic: "العربية",
  Hebrew: "עברית",
  Devanagari: "हिन्दी",
  Thai: "ภาษา",
};
const SCRIPT_PATTERNS = Object.keys(FONT_SAMPLES).map((name) => [
  name,
  name === "Latin" ? /[\p{sc=Latin}\d]/u : new RegExp(`\\p{sc=${name}}`, "u"),
]);
// Cumulative Layout Shift is the largest burst of shifts. The metric defines these limits.
const BURST_GAP_MS = 1000;
const LONGEST_BURST_MS = 5000;

let layoutShift = null;

// Only the first call measures, because taking a picture moves the layout too.
export function measureLayoutShift() {
  if (layoutShift !== null) return layoutShift;
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type: "layout-shift", buffered: true });
  let [sum, start, last] = [0, -Infinity, -Infinity];
  layoutShift = 0;
  for (const { startTime, value } of observer.takeRecords()) {
    if (startTime - last > BURST_GAP_MS || startTime - start > LONGEST_BURST_MS) {
      [sum, start] = [0, startTime];
    }
    [sum, last] = [sum + value, startTime];
    layoutShift = Math.max(layoutShift, sum);
  }
  observer.disconnect();
  return layoutShift;
}

// Returns the width of a sample in each font family of these texts. A family that includes a font
// of the site's own is left out, since a change in that font is the site's.
export function measureMachineFonts(texts) {
  const unquote = (name) =>
    name
      .trim()
      .replace(/^["']|["']$/g, "")
      .toLowerCase();
  const own = new Set([...document.fonts].map(({ family }) => unquote(family)));
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const widths = {};
  for (const [family, users] of Map.groupBy(texts, ({ looks }) => looks["font-family"])) {
    if (family.split(",").some((name) => own.has(unquote(name)))) continue;
    const written = users.map(({ text }) => text).join("");
    pen.font = `100px ${family}`;
    for (const [script] of SCRIPT_PATTERNS.filter(([, pattern]) => pattern.test(written))) {
      const name = script === "Latin" ? family : `${family} (${script})`;
      widths[name] = Math.round(pen.measureText(FONT_SAMPLES[script]).width * 100) / 100;
    }
  }
  return widths;
}
