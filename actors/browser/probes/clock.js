// Runs among the page's own scripts, before them. It lets the probe hurry the page's short timers
// instead of sleeping through them, and hold its timers and frames while a picture is taken.
// A page that tampers with this spoils only its own picture: the boundary does not rest on it.
(() => {
  const LONGEST_HURRIED_MS = 3000;
  const DEEPEST_CHAIN = 3; // a carousel or a poll sets its next timer from this one, forever

  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame } = globalThis;
  const now = performance.now.bind(performance);
  const pending = new Map();
  let held = null;
  let depth = 0;
  let isWatchful = false; // the page has some means of telling that it is being scrolled

  const unlessHeld =
    (callback) =>
    (...values) =>
      held ? held.push(() => callback(...values)) : callback(...values);

  globalThis.setTimeout = (callback, delay, ...values) => {
    if (typeof callback !== "function") return setTimeout(callback, delay);
    const link = depth + 1;
    const fire = () => {
      if (!pending.delete(id)) return;
      depth = link;
      try {
        callback.apply(globalThis, values);
      } finally {
        depth = 0;
      }
    };
    const id = setTimeout(unlessHeld(fire), delay);
    const hurried = link <= DEEPEST_CHAIN && !(delay > LONGEST_HURRIED_MS);
    pending.set(id, hurried && { fire, due: now() + (Number(delay) || 0) });
    return id;
  };
  globalThis.clearTimeout = globalThis.clearInterval = (id) => {
    pending.delete(Number(id));
    clearTimeout(id);
  };
  globalThis.setInterval = (callback, delay, ...values) => {
    isWatchful = true;
    if (typeof callback !== "function") return setInterval(callback, delay);
    return setInterval(() => held || callback.apply(globalThis, values), delay);
  };
  globalThis.requestAnimationFrame = (callback) => {
    isWatchful = true;
    return requestAnimationFrame(unlessHeld(callback));
  };
  const noting = (owner, name, matters) => {
    owner[name] = new Proxy(owner[name], {
      apply(method, self, values) {
        isWatchful ||= matters(values[0]);
        return Reflect.apply(method, self, values);
      },
    });
  };
  noting(EventTarget.prototype, "addEventListener", (type) => /scroll/.test(type));
  noting(IntersectionObserver.prototype, "observe", () => true);

  const on = (name, listener) => addEventListener(name, listener, true);
  on("evident:hurry", (event) => {
    const due = [...pending.values()].filter(Boolean).sort((a, b) => a.due - b.due);
    if (!due.length) return;
    event.preventDefault();
    // Those due together go together. A later one may be the timeout of what these start.
    for (const { fire } of due.filter((timer) => timer.due - due[0].due < 250)) setTimeout(fire);
  });
  on("evident:unwatched", (event) => {
    const hasHandler = globalThis.onscroll || document.onscroll || document.onscrollend;
    if (!(isWatchful || pending.size || hasHandler || globalThis.onscrollend))
      event.preventDefault();
  });
  on("evident:hold", () => {
    held ??= [];
  });
  on("evident:release", () => {
    for (const resume of held ?? []) setTimeout(resume);
    held = null;
  });
  // A picture taller than the screen fires this, though the layout's size never changes.
  on("resize", (event) => held && event.stopImmediatePropagation());
})();
