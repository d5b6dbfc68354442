// Finds the page's writing systems for which this machine has no font, and so draws empty boxes.

const SCRIPTS = {
  "Chinese or Japanese": /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u,
  Korean: /\p{sc=Hangul}/u,
  Arabic: /\p{sc=Arabic}/u,
  Hebrew: /\p{sc=Hebrew}/u,
  Thai: /\p{sc=Thai}/u,
  Devanagari: /\p{sc=Devanagari}/u,
  Bengali: /\p{sc=Bengali}/u,
  Tamil: /\p{sc=Tamil}/u,
};
const BEYOND_EUROPE = /[^\0-\u058f\u2000-\u2bff]/;
const IN_NO_FONT = "\u{10ffff}";
const GLYPH_SIDE = 24;

// Tests one letter of each writing system in its block's font, since the page may supply one.
export function undrawnScripts(blocks) {
  const candidates = blocks.filter(({ text }) => BEYOND_EUROPE.test(text));
  return Object.keys(SCRIPTS).filter((name) => {
    const block = candidates.find(({ text }) => SCRIPTS[name].test(text));
    if (!block) return false;
    const { fontFamily, fontWeight } = getComputedStyle(block.holder ?? block.owner);
    const font = `${fontWeight} ${GLYPH_SIDE}px ${fontFamily}`;
    return glyphOf(block.text.match(SCRIPTS[name])[0], font) === glyphOf(IN_NO_FONT, font);
  });
}

function glyphOf(letter, font) {
  const pen = new OffscreenCanvas(GLYPH_SIDE, GLYPH_SIDE).getContext("2d");
  Object.assign(pen, { font, textBaseline: "top" });
  pen.fillText(letter, 0, 0);
  return pen.getImageData(0, 0, GLYPH_SIDE, GLYPH_SIDE).data.join();
}
