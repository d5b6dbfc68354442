// Fingerprints the machine's fonts by measuring text in each. It runs in a blank page.
(() => {
  const generic = ["serif", "sans-serif", "monospace", "system-ui", "cursive"];
  const named = ["Arial", "Helvetica", "Helvetica Neue", "Times New Roman", "Georgia", "Verdana"];
  const more = ["Segoe UI", "Roboto", "Noto Sans", "Open Sans", "Inter", "Menlo", "Courier New"];
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const width = (family, text) => {
    pen.font = `100px ${family}`;
    return pen.measureText(text).width;
  };
  return [
    ...generic.map((family) => width(family, "Hamburgefonstiv 019")),
    ...[...named, ...more].map((family) => width(`"${family}", monospace`, "Hamburgefonstiv 019")),
    ...["日本語", "한국어", "العربية", "हिन्दी", "🙂"].map((text) => width("sans-serif", text)),
  ].join();
})();
