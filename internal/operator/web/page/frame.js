// What is around every view: the header, and its notice.

import { byId, element, setText } from "./dom.js";
import { language, say, sayState } from "./words.js";

// showFrame puts a view on the page. back is the address of the list, if the view has a way there.
export function showFrame({ title, back, canSignOut, toolbar = [], content }) {
  document.documentElement.lang = language() === "zh" ? "zh-Hans" : "en";
  showTitle(title);
  showNotice("");
  Object.assign(byId("back"), { hidden: !back, href: back ?? "#", ariaLabel: say("back") });
  byId("language").textContent = say("otherLanguage");
  Object.assign(byId("sign-out"), { hidden: !canSignOut, textContent: say("signOut") });
  byId("toolbar").replaceChildren(...toolbar);
  byId("view").replaceChildren(...content);
}

export function showTitle(title) {
  setText(byId("title"), title);
  document.title = title;
}

// showNotice says that the view is not live. An empty text says that it is.
export function showNotice(text) {
  setText(byId("notice"), text);
  document.body.classList.toggle("stale", text !== "");
}

export function stateBadge(conversation) {
  const badge = element("span", { className: "state" }, sayState(conversation));
  badge.dataset.state = conversation.needs_someone ? "urgent" : conversation.state;
  return badge;
}

export function remark(text) {
  return element("p", { className: "remark" }, text);
}
