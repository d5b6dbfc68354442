// Runs the probes on a few elements, so that they are compiled before a real page needs them.
(async () => {
  document.body.innerHTML = `<h1>A</h1><p>b <a href="https://c.invalid/">c</a></p>
    <ul><li><b>d</b></li></ul><button aria-expanded="false">e</button><label>f <input></label>`;
  await evident("hold");
  await evident("readText");
  await evident("describe", [0, 1]);
  await evident("release");
  if (globalThis.axe) await evident("runAxe", { selector: "", contrast: 4.5, most_text: 10 });
})();
