// Resolves once the document and its pictures have loaded.
new Promise((resolve) => {
  if (document.readyState === "complete") resolve();
  else addEventListener("load", () => resolve());
});
