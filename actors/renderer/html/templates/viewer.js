// Shows the replay one step at a time, and opens collapsed sections when a link points into them.
// Without this script, the page lists every step.
(() => {
  const replay = document.querySelector(".replay");
  const steps = [...document.querySelectorAll(".replay .step")];
  const thumbnails = [...document.querySelectorAll("#steps .thumbnails a")];
  const controls = replay?.querySelector(".controls");
  let current = 0;

  function centre(element, scroller) {
    const [inner, outer] = [element, scroller].map((each) => each.getBoundingClientRect());
    const spare = (side) => Math.max(0, outer[side] - inner[side]) / 2;
    scroller.scrollTop += inner.top - outer.top - spare("height");
    scroller.scrollLeft += inner.left - outer.left - spare("width");
  }

  function show(wanted) {
    current = Math.min(Math.max(wanted, 0), steps.length - 1);
    steps.forEach((step, at) => {
      step.hidden = at !== current;
      thumbnails[at].ariaCurrent = at === current ? "step" : null;
    });
    for (const button of controls.querySelectorAll("button")) {
      button.ariaDisabled = String(!steps[current + Number(button.value)]);
    }
    const left = steps.length - 1 - current;
    const position = left ? `with ${left} more after it` : "the last";
    controls.lastElementChild.textContent = `Step ${current}, ${position}`;
    centre(thumbnails[current], thumbnails[current].closest(".thumbnails"));
    const mark = steps[current].querySelector(".mark.drawn");
    if (mark) centre(mark, mark.closest(".screen"));
  }

  // The history entry keeps the step, so that Back and a reload return to it.
  function turnTo(wanted) {
    show(wanted);
    history.replaceState({ step: current }, "");
  }

  function reveal(hash, isClicked = false) {
    const target = document.getElementById(hash.slice(1));
    const kept = isClicked ? undefined : history.state?.step;
    if (replay && kept !== undefined) show(kept);
    if (!target) return;
    for (let at = target; at; at = at.parentElement) if (at.localName === "details") at.open = true;
    const step = target.closest(".step");
    if (!step || (kept !== undefined && step !== steps[kept])) return;
    if (kept === undefined) turnTo(steps.indexOf(step));
    if (step !== target) centre(target, target.closest(".screen"));
    // On Back, Forward or a reload, the browser returns to where the reader had scrolled.
    if (kept !== undefined) return;
    replay.scrollIntoView({ block: "nearest" });
    if (step !== target) target.closest(".screen").scrollIntoView({ block: "nearest" });
    (step.querySelector(".screen") ?? controls.firstElementChild).focus({ preventScroll: true });
  }

  if (replay) {
    controls.hidden = steps.length < 2;
    show(0);
    controls.addEventListener("click", ({ target }) => turnTo(current + Number(target.value ?? 0)));
    replay.parentElement.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const pans = event.target.scrollWidth > event.target.clientWidth;
      if (!by || event.altKey || event.metaKey || event.ctrlKey) return;
      if (pans && event.target.matches(".screen")) return;
      event.preventDefault();
      const wasWithin = steps[current].contains(event.target);
      turnTo(current + by);
      if (wasWithin) (steps[current].querySelector(".screen") ?? controls.children[1]).focus();
      else if (thumbnails.includes(event.target)) thumbnails[current].focus();
    });
  }
  // The timeout lets the browser follow the link first. No hashchange fires if the hash is the same.
  addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#']");
    if (!link) return;
    if (replay) history.replaceState({ step: current }, "");
    setTimeout(reveal, 0, link.hash, true);
  });
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("beforeprint", () => {
    for (const details of document.querySelectorAll("details.finding")) details.open = true;
  });
  for (const shot of document.querySelectorAll(".shot:has(.panned)")) {
    if (matchMedia("(max-width: 34rem)").matches) shot.tabIndex = 0;
  }
  for (const slider of document.querySelectorAll(".slider")) {
    slider.addEventListener("input", ({ target }) => {
      slider.style.setProperty("--split", `${target.value}%`);
    });
  }
  reveal(location.hash);
})();
