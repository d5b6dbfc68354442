// Traverses the page through open shadow roots and slots. Selectors cross a root at ">>>".

export function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element.localName === "slot" ? element.assignedNodes?.() : null;
  return assigned?.length ? assigned : element.childNodes;
}

export function parentOf(node) {
  return node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;
}

// A form's fields shadow its methods, and a field may be called "matches".
export function is(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

export function* lineage(node) {
  for (let at = node; at; at = parentOf(at)) yield at;
}

export function nearest(node, test) {
  const passes = typeof test === "string" ? (element) => is(element, test) : test;
  for (const at of lineage(node)) if (at.nodeType === Node.ELEMENT_NODE && passes(at)) return at;
  return null;
}

export function encloses(outer, node) {
  for (const at of lineage(node)) if (at === outer) return true;
  return false;
}

// Returns, for each node, the depth of the nearest container that it shares with the one before.
export function forksOf(nodes) {
  let previous = [];
  return nodes.map((node) => {
    const path = [...lineage(node)].reverse();
    const parted = path.findIndex((at, depth) => at !== previous[depth]);
    previous = path;
    return parted < 0 ? path.length : parted;
  });
}

export function allRoots(root = document, found = []) {
  found.push(root);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    if (walker.currentNode.shadowRoot) allRoots(walker.currentNode.shadowRoot, found);
  }
  return found;
}

export function everywhere(selector, roots = allRoots()) {
  return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

export function resolve(selector) {
  const [first, ...inner] = selector.split(" >>> ");
  const inDocument = [...document.querySelectorAll(first)];
  let found = inDocument.length || inner.length ? inDocument : everywhere(first);
  for (const part of inner) {
    found = found.flatMap((host) => [...(host.shadowRoot?.querySelectorAll(part) ?? [])]);
  }
  return found;
}

export function elementsAt(x, y, root = document) {
  const stack = root.elementsFromPoint(x, y);
  const shadow = stack[0]?.shadowRoot;
  return shadow && shadow !== root ? elementsAt(x, y, shadow) : stack;
}

export function byId(element, id) {
  return id ? (element.getRootNode().getElementById?.(id) ?? null) : null;
}

export function tidy(text) {
  return (text ?? "").replace(/[ \t\r\n\f]+/g, " ").trim();
}

// Frameworks generate ids like these again on each render.
const GENERATED_ID = /^[:«_]|\d{4}|[\da-f]{8}|^(?:radix|headlessui|react-aria|mui|ember|ng)[-\d]/i;

export class Selectors {
  #known = new Map();
  #places = new Map();
  #idCounts = new Map();

  of(element) {
    if (!this.#known.has(element)) this.#known.set(element, this.#build(element));
    return this.#known.get(element);
  }

  #build(element) {
    const root = element.getRootNode();
    const prefix = root.host ? `${this.of(root.host)} >>> ` : "";
    const id = element.getAttribute("id");
    if (id && !GENERATED_ID.test(id) && this.#isUnique(id, root)) {
      return `${prefix}#${CSS.escape(id)}`;
    }
    if (element === document.body || element === document.documentElement) return element.localName;
    const parent = element.parentElement ? this.of(element.parentElement) : `${prefix}:host`;
    return `${parent} > ${CSS.escape(element.localName)}:nth-of-type(${this.#place(element)})`;
  }

  #isUnique(id, root) {
    if (!this.#idCounts.has(root)) {
      const counts = new Map();
      for (const holder of root.querySelectorAll("[id]")) {
        const name = holder.getAttribute("id");
        counts.set(name, (counts.get(name) ?? 0) + 1);
      }
      this.#idCounts.set(root, counts);
    }
    return this.#idCounts.get(root).get(id) === 1;
  }

  // All siblings are numbered at once, since numbering each alone would take quadratic time.
  #place(element) {
    if (!this.#places.has(element)) {
      const counts = new Map();
      for (let at = element.parentNode?.firstElementChild; at; at = at.nextElementSibling) {
        counts.set(at.localName, (counts.get(at.localName) ?? 0) + 1);
        this.#places.set(at, counts.get(at.localName));
      }
    }
    return this.#places.get(element) ?? 1;
  }
}
