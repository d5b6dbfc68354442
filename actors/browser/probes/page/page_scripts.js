// Talks, through events, to the scripts in standalone/ that run among the page's own.

// Sends an event to clock.js. Returns true if it acted.
export function tellClock(what) {
  return !dispatchEvent(new Event(`evident:${what}`, { cancelable: true }));
}

// Asks watch_page.js. Returns null if that script is not running, as in a frame that may run no scripts.
export function askWatcher(question) {
  let answer = null;
  const note = (event) => {
    answer = JSON.parse(event.detail);
  };
  addEventListener("evident:answer", note);
  dispatchEvent(new Event(`evident:${question}`));
  removeEventListener("evident:answer", note);
  return answer;
}

// Returns the elements that listen for a press, and those that listen for the mouse to arrive.
export function findListeners() {
  const found = { press: new Set(), hover: new Set() };
  const listening = new AbortController();
  for (const [kind, elements] of Object.entries(found)) {
    const note = (event) => elements.add(event.composedPath()[0]);
    addEventListener(`evident:${kind}`, note, { capture: true, signal: listening.signal });
  }
  askWatcher("listeners");
  listening.abort();
  return found;
}
