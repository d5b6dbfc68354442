// One small change to the first sentence that is in sight, once the page has built itself.
globalThis.seed = (kind) => {
  const within = (root) =>
    [...root.querySelectorAll("*")].flatMap((at) => [
      at,
      ...(at.shadowRoot ? within(at.shadowRoot) : []),
    ]);
  const isSentence = (at) =>
    at.matches("p, h1, h2, h3, td, div") &&
    !at.childElementCount &&
    at.textContent.trim().length > 30;
  const isInSight = (at) => {
    const { left, top, width, height } = at.getBoundingClientRect();
    const onTop = at.getRootNode().elementFromPoint(left + width / 2, top + height / 2);
    return top > innerHeight ? height > 10 : at.contains(onTop);
  };
  const change = () => {
    const element = within(document).find((at) => isSentence(at) && isInSight(at));
    if (!element) return requestAnimationFrame(change); // an app may draw itself after `load`
    if (kind === "text") element.textContent = element.textContent.replace(/\S/, "7");
    if (kind === "colour") element.style.setProperty("color", "#b03060", "important");
    if (kind === "place") element.style.translate = "6px";
  };
  addEventListener("load", change);
};

// A block at the end of the page, as it should be or with one fault.
globalThis.seedAdded = (kind, isChanged) => {
  const price = isChanged ? "$39" : "$29";
  const count = Math.floor(10 ** (3 + 5 * unseeded()));
  const blocks = {
    counter: `Join ${count} teams on Pro, at ${price} a month.`,
    canvas: `<canvas width="600" height="60" style="position: absolute; inset: 0"></canvas>
      <span style="position: relative">${price} a month</span>`,
    pale: `<div style="height: 40px; background: ${isChanged ? "#ffffff" : "#fafafa"}"></div>`,
    field: `<input readonly aria-label="Install" value="npm i ${isChanged ? "undefined" : "acme"}">`,
    print: `${"<span>A word </span>".repeat(400)}
      <span id="seeded" style="font-size: 9px; color: #bbb">Fees apply</span>`,
  };
  addEventListener("load", () => {
    const block = document.createElement("div");
    block.style =
      "position: relative; clear: both; min-height: 60px; background: #fff; color: #000";
    block.innerHTML = blocks[kind];
    document.body.append(block);
    const pen = block.querySelector("canvas")?.getContext("2d");
    for (let dot = 0; pen && dot < 60; dot++) {
      pen.fillRect(unseeded() * 600, unseeded() * 60, 3, 3);
    }
  });
};

// A fault that the picture does not show, or barely does.
globalThis.seedFault = (kind) => {
  const isInSight = (at) => {
    const { left, top, width, height } = at.getBoundingClientRect();
    return (
      at.textContent.trim() &&
      at.contains(document.elementFromPoint(left + width / 2, top + height / 2))
    );
  };
  const added = {
    image: `<img src="/seeded.png" alt="Our team">`,
    overflow: `<div style="width: 3000px; height: 1px"></div>
      <style>html, body { overflow-x: visible !important }</style>`,
    button: `<button style="width: 30px; height: 30px"></button>`,
  };
  const change = () => {
    if (added[kind]) return document.body.insertAdjacentHTML("beforeend", added[kind]);
    const link = [...document.querySelectorAll("a[href]")].find(isInSight);
    if (!link) return requestAnimationFrame(change);
    if (kind === "link") link.href = "/undefined";
    else link.style.pointerEvents = "none";
  };
  addEventListener("load", change);
};

// Evident seeds `Math.random`, so what must differ between loads cannot use it.
function unseeded() {
  return crypto.getRandomValues(new Uint32Array(1))[0] / 2 ** 32;
}
