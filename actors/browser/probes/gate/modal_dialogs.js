// Finds the modal dialog that a page shows, which may keep the focus inside itself.

import { encloses, everywhere, nearest } from "../dom/tree.js";
import { Visibility } from "../dom/visibility.js";

const MODAL_DIALOG = "dialog:modal, [aria-modal=true]";
const ANY_DIALOG = "dialog[open], [role=dialog], [role=alertdialog]";

// Some libraries do not mark the dialog as modal, and hide the rest of the page from screen readers.
export function findOpenModal() {
  const visibility = new Visibility({ scrolling: false });
  const hidesRest = (dialog) =>
    [...document.body.children].some(
      (at) =>
        at.matches("[aria-hidden=true], [inert]") && at.textContent.trim() && !encloses(at, dialog),
    );
  return everywhere(`${MODAL_DIALOG}, ${ANY_DIALOG}`).findLast(
    (at) => visibility.sees(at) && (at.matches(MODAL_DIALOG) || hidesRest(at)),
  );
}

export function isInDialog(element) {
  return Boolean(nearest(element, `${MODAL_DIALOG}, ${ANY_DIALOG}`));
}
