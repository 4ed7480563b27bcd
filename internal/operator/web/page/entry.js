// How an entry looks, without its calls.

import { element, sanitisedMarkdown } from "./dom.js";
import { say, sayPerson, sayTime } from "./words.js";

export function drawEntry(entry, agent) {
  const node = element("div", { className: "entry" }, ...partsOf(entry, agent));
  node.dataset.kind = entry.kind;
  return node;
}

function partsOf({ kind, person, time, text, html }, agent) {
  const words = text && element("div", { className: "text" }, text);
  const markdown = html && sanitisedMarkdown(html);
  const label = say(`entry.${kind}`, agent);
  if (kind === "prompt") {
    return [byline(person, time), words];
  }
  return [label && element("div", { className: "label" }, label), words, markdown];
}

function byline(person, time) {
  const when = time && element("time", { dateTime: time }, sayTime(time));
  return element("div", { className: "byline" }, element("b", {}, sayPerson(person)), when);
}
