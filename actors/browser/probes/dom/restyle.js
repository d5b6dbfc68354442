// Changes styles through the CSSOM, which a page's content security policy always allows.

// If `undo` is given, functions that restore the old styles are added to it.
export function restyle(element, properties, undo) {
  for (const [name, value] of Object.entries(properties)) {
    const was = [element.style.getPropertyValue(name), element.style.getPropertyPriority(name)];
    undo?.push(() => element.style.setProperty(name, ...was));
    element.style.setProperty(name, value, "important");
  }
}

export function undoAll(undo) {
  while (undo.length) undo.pop()();
}

// Adds rules to each of `roots`, and returns a function that removes them.
export function addSheet(rules, roots) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  for (const root of roots) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return () => {
    for (const root of roots) {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    }
  };
}
