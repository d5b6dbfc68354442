// Notes what the page's scripts listen for and try to do, which an isolated world cannot see. It
// runs among those scripts, before them. page/page_scripts.js asks it questions through events.
(() => {
  const PRESSES = /^(?:click|mousedown|mouseup|pointerdown|pointerup)$/;
  const HOVERS = /^(?:mouseenter|mouseover|pointerenter|pointerover)$/;
  const MOST_WATCHED = 5000;
  const MOST_CONSOLE_ERRORS = 20;

  const listening = { press: new Set(), hover: new Set() };
  const pageEvents = new Set();
  const posts = []; // Each has a URL, and a function that tells whether its reply is used.
  const awaited = new WeakSet();
  const consoleErrors = new Set();
  const blockedScripts = new Set();
  let wantsWorker = false;
  let attempt = "";

  const watch = (owner, name, note) => {
    owner[name] = new Proxy(owner[name], {
      apply(method, self, values) {
        const result = Reflect.apply(method, self, values);
        try {
          note(self ?? globalThis, values, result);
        } catch {
          // The page's own call must succeed, whatever it was given.
        }
        return result;
      },
    });
  };
  const answer = (question, reply) =>
    addEventListener(`evident:${question}`, () => {
      dispatchEvent(new CustomEvent("evident:answer", { detail: JSON.stringify(reply()) }));
    });
  const pageTargets = () => [globalThis, document, document.documentElement, document.body];

  watch(EventTarget.prototype, "addEventListener", (target, [type]) => {
    const elements = PRESSES.test(type) ? listening.press : HOVERS.test(type) && listening.hover;
    if (target instanceof XMLHttpRequest && /^(?:load|ready)/.test(type)) awaited.add(target);
    else if (pageTargets().includes(target)) pageEvents.add(type);
    else if (target instanceof Element && elements?.size < MOST_WATCHED) elements.add(target);
  });

  // `await` calls `then` only on a promise that does not seem to be a plain one.
  const watchUse = (promise, onUse) => {
    const { then } = promise;
    return Object.assign(promise, {
      constructor: undefined,
      // biome-ignore lint/suspicious/noThenProperty: this wraps the method of a real promise
      then(onReply, onError) {
        if (onReply) onUse();
        const next = then.call(this, onReply, onError);
        return onReply ? next : watchUse(next, onUse);
      },
    });
  };
  const notePost = (address, method, isUsed) => {
    if (/^get$/i.test(method) || posts.length >= MOST_WATCHED) return false;
    return posts.push({ url: new URL(address, document.baseURI).href.split("#")[0], isUsed });
  };
  watch(globalThis, "fetch", (_, [target, options], reply) => {
    const method = options?.method ?? target.method ?? "GET";
    if (notePost(target.url ?? target, method, () => awaited.has(reply))) {
      watchUse(reply, () => awaited.add(reply));
    }
  });
  watch(XMLHttpRequest.prototype, "open", (request, [method, address, isAsync = true]) => {
    const isHandled = () => request.onload || request.onloadend || request.onreadystatechange;
    notePost(address, method, () => !isAsync || awaited.has(request) || isHandled());
  });

  // The added content security policy stops these without any request.
  for (const name of ["submit", "requestSubmit"]) {
    watch(HTMLFormElement.prototype, name, () => {
      attempt = "form";
    });
  }
  watch(globalThis, "open", () => {
    attempt = "popup";
  });

  watch(console, "error", (_, [first, ...values]) => {
    if (consoleErrors.size >= MOST_CONSOLE_ERRORS) return;
    const filled = String(first).replace(/%[sdifoOc]/g, (slot) => {
      const value = String(values.shift());
      return slot === "%c" ? "" : value;
    });
    consoleErrors.add([filled, ...values.map(String)].join(" ").slice(0, 1000));
  });

  // Evident's own policy forbids workers and no script, so a blocked script is the site's doing.
  addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI, disposition }) => {
    const isScript = effectiveDirective.startsWith("script-src") && !/eval/.test(blockedURI);
    if (isScript && disposition === "enforce") blockedScripts.add(blockedURI);
    wantsWorker ||= effectiveDirective === "worker-src";
  });

  answer("consoleErrors", () => [...consoleErrors]);
  answer("blockedScripts", () => [...blockedScripts].slice(0, MOST_CONSOLE_ERRORS));
  answer("wantsWorker", () => wantsWorker);
  answer("pageEvents", () => {
    const types = ["mousemove", "mouseover", "keydown", "touchstart", "wheel", "hashchange"];
    const handled = types.filter((type) => pageTargets().some((target) => target?.[`on${type}`]));
    return [...pageEvents, ...handled];
  });
  answer("unusedPosts", () => {
    const used = new Set(posts.filter(({ isUsed }) => isUsed()).map(({ url }) => url));
    return posts.map(({ url }) => url).filter((url) => !used.has(url));
  });
  answer("attempt", () => {
    const last = attempt;
    attempt = "";
    return last;
  });
  // An element cannot be sent to another world, but an event can be sent to the element.
  answer("listeners", () => {
    for (const element of document.querySelectorAll("body *")) {
      if (element.onclick || element.onmousedown) listening.press.add(element);
      if (element.onmouseenter || element.onmouseover) listening.hover.add(element);
    }
    for (const [kind, elements] of Object.entries(listening)) {
      for (const element of elements) {
        if (!element.isConnected) continue;
        element.dispatchEvent(new Event(`evident:${kind}`, { composed: true }));
      }
    }
    return null;
  });
})();
