// Makes `Math.random` give the same numbers on every load, so that a page renders repeatably.
(() => {
  let state = evidentSetup.seed;
  if (state === null) return;
  // This is a counter whose bits are then mixed, as in the SplitMix family of generators.
  Math.random = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
})();
