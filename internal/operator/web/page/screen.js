// The terminal of a conversation, to look at.

import { element, setChildren, setText } from "./dom.js";
import { remark } from "./frame.js";
import { say, sayAgent } from "./words.js";

const PAUSE = 700;

export class Screen {
  #rows = element("div", { id: "screen", hidden: true, tabIndex: 0, role: "region", ariaLabel: say("terminal") });
  #caption = remark(say("loading"));
  node = element("section", { className: "terminal" }, this.#rows, this.#caption);

  // follow keeps the screen up to date. read gets a part of the conversation, or null.
  follow(daemon, read) {
    daemon.repeat(async () => {
      const answer = await read("terminal", {});
      if (answer) this.#draw(answer);
      return PAUSE;
    });
  }

  #draw({ screen, conversation }) {
    const isFirst = this.#rows.hidden;
    const rows = (screen?.rows ?? []).map(drawRow);
    const present = this.#rows.children;
    setChildren(this.#rows, rows.map((row, index) => (present[index]?.isEqualNode(row) ? present[index] : row)));
    this.#rows.style.setProperty("--columns", screen?.columns ?? 0);
    this.#rows.hidden = !screen;
    setText(this.#caption, say(screen ? "readOnly" : "noScreen", sayAgent(conversation)));
    if (isFirst) scrollTo(0, document.documentElement.scrollHeight); // what is new is at the bottom
  }
}

function drawRow(spans) {
  const isBlank = spans.every(({ text }) => text.trim() === "");
  return element("div", { className: isBlank ? "blank" : "" }, ...spans.map(drawSpan));
}

// A font may lack these characters, or give them a width of its own. Latin letters and box drawing are safe.
const unusual = /([^ -\u024f\u2500-\u259f]\p{Mark}*)/u;
const twoCellsWide = /[\p{Script=Han}\p{Emoji_Presentation}\u3000-\u30ff\uac00-\ud7a3\uff01-\uff60]/u;

// inCells keeps a text to the terminal's grid.
function inCells(text) {
  return text.split(unusual).map((piece) => {
    if (!unusual.test(piece)) return piece;
    return element("span", { className: twoCellsWide.test(piece) ? "two-cells" : "one-cell" }, piece);
  });
}

function drawSpan({ text, colour, background, bold, dim, inverse }) {
  const span = element("span", {}, ...inCells(text));
  span.style.color = inverse ? (background ?? "var(--screen)") : (colour ?? "");
  span.style.backgroundColor = inverse ? (colour ?? "var(--screen-text)") : (background ?? "");
  span.classList.toggle("bold", Boolean(bold));
  span.classList.toggle("dim", Boolean(dim));
  return span;
}
