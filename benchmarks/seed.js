// One small change to the first sentence that is in sight, once the page has built itself.
globalThis.seed = (kind) =>
  addEventListener("load", () => {
    const sentence = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim().length > 30;
    const element = [...document.querySelectorAll("p, h1, h2, h3, td, div")].find((candidate) => {
      const { left, top, width, height } = candidate.getBoundingClientRect();
      const onTop = document.elementFromPoint(left + width / 2, top + height / 2);
      const isInSight = top > innerHeight ? height > 10 : candidate.contains(onTop);
      return isInSight && !candidate.childElementCount && sentence(candidate.firstChild ?? {});
    });
    if (kind === "text") element.textContent = element.textContent.replace(/\S/, "7");
    if (kind === "colour") element.style.setProperty("color", "#b03060", "important");
    if (kind === "place") element.style.translate = "6px";
  });
