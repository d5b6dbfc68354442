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
