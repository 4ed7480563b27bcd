// The view of one conversation: its entries, or its terminal.

import { hrefOf } from "./address.js";
import { element, setText } from "./dom.js";
import { showFrame, showTitle, stateBadge } from "./frame.js";
import { Screen } from "./screen.js";
import { Timeline } from "./timeline.js";
import { language, say, sayAgent, sayPerson, sayTitle } from "./words.js";

// The last timeline is kept, so that a look at the terminal or the list does not lose the reader's place.
let kept = {};

function timelineOf(address) {
  const key = JSON.stringify([address.c, address.link, language()]);
  if (kept.key !== key) kept = { key, timeline: new Timeline() };
  return kept.timeline;
}

// back is the address of the list. A link has none.
export function showConversation(daemon, address, back) {
  const isTerminal = address.view === "terminal";
  const pane = isTerminal ? new Screen() : timelineOf(address);
  const facts = element("span", { className: "about" });
  const state = element("span", {});
  const tabs = element("nav", { className: "tabs" },
    tab(say("conversation"), { ...address, view: "" }, !isTerminal),
    tab(say("terminal"), { ...address, view: "terminal" }, isTerminal));
  showFrame({ title: "botmux", back, toolbar: [tabs, facts, state], content: [pane.node] });

  pane.follow(daemon, async (part, parameters) => {
    const answer = await daemon.get(`conversations/${encodeURIComponent(address.c)}/${part}`, parameters);
    if (answer) {
      const { person, project, machine } = answer.conversation;
      showTitle(sayTitle(answer.conversation));
      setText(facts, [sayPerson(person), sayAgent(answer.conversation), project, machine].filter(Boolean).join(" · "));
      state.replaceChildren(stateBadge(answer.conversation));
    }
    return answer;
  });
}

function tab(label, address, isCurrent) {
  return element("a", { href: hrefOf(address), ariaCurrent: isCurrent ? "page" : null }, label);
}
