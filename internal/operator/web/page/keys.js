// The keyboard's short cuts. Everything can also be reached with Tab and Enter.

import { byId } from "./dom.js";

const anywhere = {
  ArrowDown: () => moveAmongRows(1),
  ArrowUp: () => moveAmongRows(-1),
  Escape: () => follow(document.querySelector("#back:not([hidden])")),
};

const outsideFields = {
  "/": () => focus(byId("search")),
  t: () => follow(document.querySelector(".tabs a:not([aria-current])")),
};

// Each action reports whether it has done anything.
export function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isInField = event.target instanceof HTMLInputElement;
  const action = anywhere[event.key] ?? (isInField ? undefined : outsideFields[event.key]);
  const hasActed = action?.();
  if (hasActed) event.preventDefault();
}

function moveAmongRows(step) {
  const stops = [...document.querySelectorAll("#search, .row")];
  const at = Math.max(0, stops.indexOf(document.activeElement));
  return focus(stops[at + step]);
}

function focus(node) {
  node?.focus();
  return Boolean(node);
}

function follow(link) {
  link?.click();
  return Boolean(link);
}
