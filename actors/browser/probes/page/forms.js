// Lists the fields that a visitor is asked to fill in, with their labels. No value is read.

import { labelledBy, writtenIn } from "../dom/names_and_landmarks.js";
import { byId, encloses, everywhere, is, nearest, tidy } from "../dom/tree.js";

const ASKING = `textarea, select,
  input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image], [type=search])`;
const MARKED_REQUIRED = /\*\s*:?$|^\*|\(required\)/i;
const MOST_FIELDS = 60;

export function listFields(visibility, roots, blocks) {
  const isShown = (field) => [field, ...(field.labels ?? [])].some((at) => visibility.sees(at));
  return everywhere(ASKING, roots)
    .filter((field) => !is(field, ":disabled") && isShown(field))
    .slice(0, MOST_FIELDS)
    .map((field) => {
      const label = findLabel(field);
      const written = label ? writtenIn(label, 200) : labelledBy(field) || tidy(field.placeholder);
      const inLabel = blocks.findIndex(({ runs }) => label && encloses(label, runs[0]?.node));
      const block = inLabel < 0 ? blocks.findIndex(({ whole }) => whole === field) : inLabel;
      const form = field.form ?? nearest(field, "[role=form]");
      const submit = form?.querySelector("[type=submit], button:not([type])");
      return {
        label: written.slice(0, 200),
        type: field.type,
        name: tidy(field.getAttribute("autocomplete")?.match(/cc-\S+/)?.[0] ?? field.name).slice(
          0,
          80,
        ),
        required: field.required || field.ariaRequired === "true" || MARKED_REQUIRED.test(written),
        element: block < 0 ? null : block,
        submit: submit ? (writtenIn(submit, 80) || tidy(submit.value)).slice(0, 80) : "",
      };
    });
}

function findLabel(field) {
  const named = byId(field, field.getAttribute("aria-labelledby")?.split(/\s+/)[0]);
  const before = field.previousElementSibling;
  return field.labels[0] ?? named ?? (before?.localName === "label" ? before : null);
}
