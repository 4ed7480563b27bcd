// The entries of a conversation, from some point to its end.

import { drawCall } from "./call.js";
import { element, setText } from "./dom.js";
import { drawEntry } from "./entry.js";
import { remark } from "./frame.js";
import { say, sayAgent } from "./words.js";

const PAUSE = 1000;
const NEAR_END = 80; // pixels from the end within which the reader follows what is added

const page = document.documentElement;
const isAtEnd = () => page.scrollHeight - scrollY - innerHeight < NEAR_END;
const goToEnd = () => scrollTo(0, page.scrollHeight);

export class Timeline {
  #shown = []; // each entry with its node, oldest first
  #calls = new Map(); // each call with its node, by id
  #results = new Map(); // by the id of their call, which may be further back than what is shown
  #earlier; // the offsets from which to read back and on
  #next;
  #place = null; // how far the page was scrolled when last seen, or null at its end

  #earlierButton = element("button", { id: "earlier", className: "wide", hidden: true }, say("showEarlier"));
  #entries = element("div", { id: "entries" });
  #nothing = remark(say("loading"));
  #endButton = element("button", { id: "to-end", hidden: true, onclick: goToEnd }, say("toEnd"));
  node = element("section", { className: "timeline" }, this.#earlierButton, this.#entries, this.#nothing, this.#endButton);

  // follow keeps the timeline up to date. read gets a part of the conversation, or null.
  follow(daemon, read) {
    scrollTo(0, this.#place ?? page.scrollHeight);
    window.onscroll = () => this.#notePlace();
    this.#earlierButton.onclick = () => this.#showEarlier(read);
    daemon.repeat(async () => {
      const excerpt = await read("entries", this.#next ? { after: this.#next } : {});
      if (!excerpt) return PAUSE;
      this.#update(excerpt);
      const hasMore = excerpt.behind || (excerpt.rewound_to && !this.#next);
      return hasMore ? 0 : PAUSE;
    });
  }

  #notePlace() {
    if (!this.node.isConnected) return;
    this.#place = isAtEnd() ? null : scrollY;
    this.#endButton.hidden = this.#place === null;
  }

  #update(excerpt) {
    const wasAtEnd = isAtEnd();
    const kept = this.#countKept(excerpt);
    const isRewoundPastShown = excerpt.rewound_to && kept === 0;
    if (isRewoundPastShown) {
      this.#next = undefined; // so the next read is of the end
      return;
    }
    const hasChanged = kept < this.#shown.length || excerpt.entries.length > 0;
    if (excerpt.fresh) this.#setEarlier(excerpt.earlier);
    this.#next = excerpt.next;
    this.#dropFrom(kept);
    const added = excerpt.entries.map((entry) => this.#draw(entry, excerpt.conversation));
    this.#shown.push(...added);
    this.#entries.append(...added.map(({ node }) => node));

    setText(this.#nothing, say("noEntries"));
    this.#nothing.hidden = this.#shown.length > 0;
    if (hasChanged && (wasAtEnd || excerpt.fresh)) goToEnd();
  }

  #countKept({ fresh, rewound_to }) {
    if (fresh) return 0;
    if (!rewound_to) return this.#shown.length;
    return this.#shown.findLastIndex(({ entry }) => entry.id === rewound_to) + 1;
  }

  async #showEarlier(read) {
    const before = this.#earlier;
    const excerpt = await read("entries", { before });
    const isStillWanted = excerpt && !excerpt.fresh && before === this.#earlier;
    if (!isStillWanted) return;
    const fromEnd = page.scrollHeight - scrollY;
    const added = excerpt.entries.map((entry) => this.#draw(entry, excerpt.conversation));
    this.#shown.unshift(...added);
    this.#entries.prepend(...added.map(({ node }) => node));
    this.#setEarlier(excerpt.earlier);
    scrollTo(0, page.scrollHeight - fromEnd);
  }

  #setEarlier(offset) {
    this.#earlier = offset;
    this.#earlierButton.hidden = !offset;
  }

  #draw(entry, conversation) {
    const node = drawEntry(entry, sayAgent(conversation));
    for (const call of entry.calls ?? []) {
      const callNode = drawCall(call, this.#results.get(call.id));
      this.#calls.set(call.id, { call, node: callNode });
      node.append(callNode);
    }
    for (const result of entry.results ?? []) {
      this.#results.set(result.call, result);
      this.#redrawCall(result.call);
    }
    return { entry, node };
  }

  #dropFrom(index) {
    for (const { entry, node } of this.#shown.splice(index)) {
      node.remove();
      for (const call of entry.calls ?? []) {
        this.#calls.delete(call.id);
      }
      for (const result of entry.results ?? []) {
        this.#results.delete(result.call);
        this.#redrawCall(result.call);
      }
    }
  }

  #redrawCall(id) {
    const shown = this.#calls.get(id);
    if (!shown) return;
    const redrawn = drawCall(shown.call, this.#results.get(id));
    redrawn.open = shown.node.open;
    shown.node.replaceWith(redrawn);
    shown.node = redrawn;
  }
}
