// Controls the page's timers. It runs among the page's own scripts, before them. With it the probes
// can run short timers early, skip ahead to long ones, and pause timers and frames during a
// screenshot. It also starts the page's date at `evidentSetup.startMs`, if that is given.
// A page that tampers with it spoils only its own capture, since the network boundary does not
// depend on it.
(() => {
  const LONGEST_HURRIED_MS = 3000;
  const DEEPEST_CHAIN = 3; // A carousel or a poll would set new timers forever.
  const MOST_FIRED_IN_A_SKIP = 400;
  const TICK_MS = 50; // A timer that repeats this fast drives an animation.
  const LONGEST_FADE_MS = 1000;
  // A counter is driven by timers that are shorter than these.
  const QUICK_MS = { once: 500, repeating: 1000 };

  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, cancelAnimationFrame } =
    globalThis;
  const realNow = performance.now.bind(performance);
  const now = () => realNow() + skipped;
  const pending = new Map();
  const repeating = new Map();
  const frames = new Map();
  let skipped = 0;
  let held = null;
  let depth = 0;
  let detectsScrolling = false; // True once the page has a way to detect scrolling.

  const unlessHeld =
    (callback) =>
    (...values) =>
      held ? held.push(() => callback(...values)) : callback(...values);

  globalThis.setTimeout = (callback, delay, ...values) => {
    if (typeof callback !== "function")
      return globalThis.setTimeout(() => setTimeout(callback), delay);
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
    const isLong = delay > LONGEST_HURRIED_MS;
    const isHurried = link <= DEEPEST_CHAIN && !isLong;
    const wait = Math.max(Number(delay) || 0, 4);
    pending.set(id, { fire, due: now() + wait, isHurried, isLong, isQuick: wait < QUICK_MS.once });
    return id;
  };
  globalThis.clearTimeout = globalThis.clearInterval = (id) => {
    pending.delete(Number(id));
    repeating.delete(Number(id));
    clearTimeout(id);
  };
  globalThis.setInterval = (callback, delay, ...values) => {
    detectsScrolling = true;
    if (typeof callback !== "function") return setInterval(callback, delay);
    const period = Math.max(Number(delay) || 0, TICK_MS);
    const timer = { due: now() + period, period, isLong: delay > LONGEST_HURRIED_MS };
    timer.isQuick = period < QUICK_MS.repeating;
    timer.fire = (isExact) => {
      timer.due = now() + (isExact ? Math.max(Number(delay) || 0, 4) : period);
      callback.apply(globalThis, values);
    };
    const id = setInterval(() => held || timer.fire(), delay);
    repeating.set(id, timer);
    return id;
  };
  globalThis.requestAnimationFrame = (callback) => {
    detectsScrolling = true;
    const draw = (time) => frames.delete(id) && callback(time + skipped);
    const id = requestAnimationFrame(unlessHeld(draw));
    frames.set(id, { fire: () => draw(realNow()) });
    return id;
  };
  globalThis.cancelAnimationFrame = (id) => {
    frames.delete(id);
    cancelAnimationFrame(id);
  };
  const noteScrollDetection = (owner, name, matters) => {
    owner[name] = new Proxy(owner[name], {
      apply(method, self, values) {
        detectsScrolling ||= matters(values[0]);
        return Reflect.apply(method, self, values);
      },
    });
  };
  noteScrollDetection(EventTarget.prototype, "addEventListener", (type) => /scroll/.test(type));
  noteScrollDetection(IntersectionObserver.prototype, "observe", () => true);

  // The clocks are advanced too, since a timer's callback may check how much time has passed.
  const shiftClocks = () => {
    if (performance.now === now) return;
    const realDate = Date.now;
    const offset = evidentSetup.startMs === null ? 0 : evidentSetup.startMs - realDate();
    Date.now = () => Math.round(realDate() + offset + skipped);
    globalThis.Date = new Proxy(Date, {
      apply: () => String(new Date()),
      construct: (date, values, target) =>
        Reflect.construct(date, values.length ? values : [Date.now()], target),
    });
    Date.prototype.constructor = Date;
    // A formatter that is given no date reads the system's clock.
    const formatter = Intl.DateTimeFormat.prototype;
    const { get } = Object.getOwnPropertyDescriptor(formatter, "format");
    const { formatToParts } = formatter;
    Object.defineProperty(formatter, "format", {
      get() {
        return (date = Date.now()) => get.call(this)(date);
      },
    });
    formatter.formatToParts = function (date = Date.now()) {
      return formatToParts.call(this, date);
    };
    performance.now = now;
  };
  // The browser judges a cookie's date by the real time, so the page's date is converted.
  const shiftCookieDates = (ahead) => {
    const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
    const shift = (whole, name, date) =>
      Date.parse(date) > Date.now()
        ? name + new Date(Date.parse(date) + ahead).toUTCString()
        : whole;
    Object.defineProperty(Document.prototype, "cookie", {
      set(text) {
        cookie.set.call(this, String(text).replace(/(;\s*expires=)([^;]*)/i, shift));
      },
    });
  };
  if (evidentSetup.startMs !== null) {
    shiftCookieDates(Date.now() - evidentSetup.startMs);
    shiftClocks();
  }

  const fireEarly = (timer, isExact = false) => {
    try {
      timer.fire(isExact);
    } catch (error) {
      reportError(error);
    }
  };

  const on = (name, listener) => addEventListener(name, listener, true);
  on("evident:hurry", (event) => {
    const due = [...pending.values()]
      .filter((timer) => timer.isHurried)
      .sort((a, b) => a.due - b.due);
    if (!due.length) return;
    event.preventDefault();
    // Only the timers that are due together are run. A later one may be the timeout for their work.
    for (const { fire } of due.filter((timer) => timer.due - due[0].due < 250)) setTimeout(fire);
  });
  on("evident:skip", ({ detail: most }) => {
    if (!(pending.size || repeating.size)) return;
    shiftClocks();
    const [start, end] = [skipped, now() + most];
    for (let fired = 0; ; fired++) {
      const [next] = [...pending.values(), ...repeating.values()].sort((a, b) => a.due - b.due);
      const isDue = next?.due <= end && fired < MOST_FIRED_IN_A_SKIP;
      skipped += Math.max(0, (isDue ? next.due : end) - now());
      if (!isDue) break;
      fireEarly(next);
      if (next.isLong) break;
    }
    dispatchEvent(new CustomEvent("evident:skipped", { detail: skipped - start }));
  });
  // Advances one tick, with the quick timers and one frame. Slower timers keep their real time.
  on("evident:tick", (event) => {
    const quick = () => [...pending.values(), ...repeating.values()].filter((t) => t.isQuick);
    if (held || !(frames.size || quick().length)) return;
    event.preventDefault();
    shiftClocks();
    const end = now() + TICK_MS;
    for (let fired = 0; fired < MOST_FIRED_IN_A_SKIP; fired++) {
      const [next] = quick().sort((a, b) => a.due - b.due);
      if (!(next?.due <= end)) break;
      skipped += Math.max(0, next.due - now());
      fireEarly(next, true);
    }
    skipped += Math.max(0, end - now());
    for (const frame of [...frames.values()]) fireEarly(frame);
  });
  // Finishes scripted fades. Slower timers are left alone, so no slide or dialog is started.
  on("evident:finish", (event) => {
    if (!detectsScrolling) return;
    event.preventDefault();
    shiftClocks();
    for (let passed = 0; passed < LONGEST_FADE_MS; passed += TICK_MS) {
      skipped += TICK_MS;
      for (const timer of [...repeating.values()]) if (timer.period === TICK_MS) fireEarly(timer);
    }
  });
  on("evident:unwatched", (event) => {
    const hasHandler = globalThis.onscroll || document.onscroll || document.onscrollend;
    if (!(detectsScrolling || pending.size || hasHandler || globalThis.onscrollend))
      event.preventDefault();
  });
  on("evident:hold", () => {
    held ??= [];
  });
  on("evident:release", () => {
    for (const resume of held ?? []) setTimeout(resume);
    held = null;
  });
  // A screenshot taller than the screen fires this event, although the layout keeps its size.
  on("resize", (event) => held && event.stopImmediatePropagation());
})();
