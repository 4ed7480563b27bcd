// The view of all conversations.

import { hrefOf } from "./address.js";
import { element, setChildren, setText } from "./dom.js";
import { remark, showFrame, stateBadge } from "./frame.js";
import { say, sayAge, sayAgent, sayPerson, sayState, sayTime, sayTitle } from "./words.js";

const STEP = 50; // rows of a part at first, and with each "Show more"
const PAUSE = 2000;
const PAUSE_PER_ROW = 5; // a search reads them all, and thousands are not worth reading every other second

export function showList(daemon, words, onSearch) {
  const list = new List(daemon, words, onSearch);
  showFrame({ title: say("conversations"), canSignOut: true, toolbar: [list.search], content: list.nodes });
  scrollTo(0, 0);
  list.follow();
}

function partOf(conversation) {
  if (conversation.needs_someone) return "needsSomeone";
  return conversation.state === "closed" ? "closed" : "open";
}

// matches reports whether a conversation has each of the words, in anything that its row shows or in its id.
function matches(conversation, words) {
  const { id, person, project, machine, state } = conversation;
  const fields = [sayTitle(conversation), sayPerson(person), sayAgent(conversation), project, machine, sayState(conversation), state, id];
  const text = fields.join("\n").toLowerCase();
  return words.every((word) => text.includes(word));
}

class List {
  #daemon;
  #parts;
  #away = element("p", { className: "warning" });
  #nothing = remark(say("loading"));
  #conversations = null;
  // Requests overlap while a person types, and only the answer to what is asked now counts.
  #limitAsked = null;
  #limitAnswered = null;

  constructor(daemon, words, onSearch) {
    this.#daemon = daemon;
    this.#parts = ["needsSomeone", "open", "closed"].map((name) => new Part(name, () => this.#refresh()));
    this.search = element("input", { id: "search", type: "search", value: words, placeholder: say("search"), ariaLabel: say("search") });
    this.search.oninput = () => {
      onSearch(this.search.value);
      this.#refresh();
    };
    this.nodes = [this.#away, ...this.#parts.map((part) => part.node), this.#nothing];
  }

  follow() {
    this.#daemon.repeat(async () => {
      await this.#load();
      return PAUSE + PAUSE_PER_ROW * (this.#conversations?.length ?? 0);
    });
  }

  get #words() {
    return this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  }

  // The limit is 0 for all. One row more than is shown tells whether there are more.
  get #limit() {
    if (this.#words.length > 0) return 0;
    return Math.max(...this.#parts.map((part) => part.limit)) + 1;
  }

  #refresh() {
    this.#draw();
    if (this.#limit !== this.#limitAsked) this.#load();
  }

  async #load() {
    const limit = this.#limit;
    this.#limitAsked = limit;
    const answer = await this.#daemon.get("conversations", { limit });
    if (!answer || limit !== this.#limit) return;
    this.#conversations = answer.conversations;
    this.#limitAnswered = limit;
    setText(this.#away, answer.away ? say("notListed", answer.away.join(", ")) : "");
    this.#draw();
  }

  #draw() {
    const words = this.#words;
    const found = (this.#conversations ?? []).filter((conversation) => matches(conversation, words));
    const namesAgents = new Set(this.#conversations?.map(sayAgent)).size > 1;
    for (const part of this.#parts) {
      part.draw(found.filter((conversation) => partOf(conversation) === part.name), namesAgents);
    }
    this.#nothing.hidden = found.length > 0;
    setText(this.#nothing, this.#whyNothing());
  }

  #whyNothing() {
    if (this.#limitAnswered !== this.#limit) return say("loading");
    return say(this.#words.length > 0 ? "noneFound" : "noneYet");
  }
}

// Part is the conversations under one heading.
class Part {
  limit = STEP;
  #rows = element("ul", {});
  #more = element("button", { className: "wide" }, say("showMore"));
  #items = new Map(); // by id, so that a row keeps the focus

  constructor(name, onMore) {
    this.name = name;
    this.node = element("section", { className: "part", hidden: true }, element("h2", {}, say(`part.${name}`)), this.#rows, this.#more);
    this.#more.onclick = () => {
      this.limit += STEP;
      onMore();
    };
  }

  draw(conversations, namesAgents) {
    const focused = document.activeElement;
    const items = new Map();
    for (const conversation of conversations.slice(0, this.limit)) {
      const item = this.#items.get(conversation.id) ?? newItem(conversation.id);
      fillRow(item.firstChild, conversation, namesAgents);
      items.set(conversation.id, item);
    }
    this.#items = items;
    setChildren(this.#rows, [...items.values()]);
    focused.focus({ preventScroll: true }); // it is lost if its row has moved
    this.#more.hidden = conversations.length <= this.limit;
    this.node.hidden = conversations.length === 0;
  }
}

function newItem(id) {
  return element("li", {}, element("a", { className: "row", href: hrefOf({ c: id }) }));
}

function fillRow(row, conversation, namesAgents) {
  const { person, project, workdir, machine, active } = conversation;
  const cells = [
    element("b", { className: "title" }, sayTitle(conversation)),
    element("span", { className: "facts" },
      element("span", {}, sayPerson(person)),
      namesAgents && element("span", {}, sayAgent(conversation)),
      element("span", { title: workdir }, project),
      element("span", {}, machine)),
    stateBadge(conversation),
    element("time", { dateTime: active, title: sayTime(active) }, sayAge(active)),
  ];
  // A click is lost if the cell under the pointer is replaced while the button is down.
  const isUnchanged = cells.every((cell, index) => cell.isEqualNode(row.children[index] ?? null));
  if (!isUnchanged) row.replaceChildren(...cells);
}
