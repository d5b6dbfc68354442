// Replaces varying words, such as a counter, with the baseline's during a screenshot, so that the
// layout around them matches the baseline's.

// Each rewording has the block, its text before the words, the words, and what to show instead.
// Returns where the new words are, or null for those that are in no text node.
export function reword(rewordings) {
  const places = rewordings.map(lettersOf);
  const originals = new Map(places.flat().map(({ node }) => [node, node.data]));
  const restore = () => {
    for (const [node, data] of originals) node.data = data;
  };
  addEventListener("evident:release", restore, { once: true });
  // The last is replaced first, so that the offsets of the others stay valid.
  const ranges = places.map(() => null);
  for (let at = places.length - 1; at >= 0; at--) {
    if (places[at].length) ranges[at] = overwrite(places[at], rewordings[at].replacement);
  }
  return ranges.map((range) => range?.getBoundingClientRect() ?? null);
}

// A block's text differs from its nodes' in white space and in case. Generated text has no block.
function lettersOf({ block, before, words }) {
  if (!block) return [];
  const plain = (text) =>
    text
      .replace(/\s/g, "")
      .split("")
      .map((unit) => unit.toLowerCase()[0])
      .join("");
  const letters = block.runs.flatMap(({ node, start, end }) =>
    [...node.data.slice(start, end).matchAll(/\S/g)].map(({ index }) => {
      return { node, offset: start + index };
    }),
  );
  const wanted = plain(words);
  if (!wanted) return [];
  const starts = (text) => {
    const found = [];
    for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) found.push(at);
    return found;
  };
  const written = plain(letters.map(({ node, offset }) => node.data[offset]).join(""));
  const start = starts(written)[starts(plain(before + words)).length - 1];
  return start === undefined ? [] : letters.slice(start, start + wanted.length);
}

// Where each digit has an element of its own, each gets its share and the last gets the rest.
function overwrite(letters, replacement) {
  const shares = [...Map.groupBy(letters, ({ node }) => node)];
  const range = document.createRange();
  let rest = replacement;
  for (const [at, [node, own]] of shares.entries()) {
    const start = own[0].offset;
    const share = new RegExp(`^(?:\\s*\\S){0,${own.length}}`).exec(rest)[0];
    const part = at === shares.length - 1 ? rest : share;
    node.replaceData(start, own.at(-1).offset + 1 - start, part);
    if (at === 0) range.setStart(node, start);
    range.setEnd(node, start + part.length);
    rest = rest.slice(part.length);
  }
  return range;
}
