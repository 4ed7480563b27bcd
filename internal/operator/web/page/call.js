// How a tool's call looks, with its result.

import { element } from "./dom.js";
import { say } from "./words.js";

const diffClasses = { "+": "added", "-": "removed" };

// drawCall leaves open what a reader came for: commands, edits and questions. result is undefined until there is one.
export function drawCall(call, result) {
  const isSubstance = Boolean(call.command || call.diff || call.questions);
  const heading = headingOf(call);
  const otherArguments = (call.arguments ?? []).filter(({ text }) => !call.command || text !== heading);
  const node = element("details", { className: "call", open: isSubstance },
    drawSummary(call, result),
    call.command && call.command !== heading && block("command", call.command),
    call.diff && drawDiff(call.diff),
    ...(call.questions ?? []).map(drawQuestion),
    otherArguments.length > 0 && drawArguments(otherArguments),
    call.cut && cutMark(),
    ...drawResult(call, result));
  node.dataset.outcome = result?.outcome ?? "";
  return node;
}

// headingOf prefers a command's description to the command.
function headingOf(call) {
  const description = call.command && call.arguments?.find(({ label }) => label === "description");
  return description?.text ?? call.subject ?? "";
}

// kindOfHeading says what becomes of a heading that is too long, or whose call is open.
function kindOfHeading(call) {
  const heading = headingOf(call);
  if (heading === call.command) return "whole-command";
  if (heading === call.subject && (call.command || call.questions)) return "repeated";
  return /^\S*\/\S*$/.test(heading) ? "path" : "";
}

function drawSummary(call, result) {
  const outcome = say(`outcome.${result?.outcome}`);
  return element("summary", {},
    element("b", {}, call.questions ? say("question") : call.tool),
    element("span", { className: `subject ${kindOfHeading(call)}` }, element("bdi", {}, headingOf(call))),
    outcome && element("span", { className: "outcome" }, outcome));
}

function drawResult(call, result) {
  const onlyConfirms = call.diff && result?.outcome === "done";
  if (!result?.output || onlyConfirms) return [];
  if (call.questions && result.outcome === "done") {
    return [element("p", { className: "given" }, element("b", {}, say("answer")), result.output)];
  }
  return [block("output", result.output), result.cut && cutMark()];
}

function block(className, ...children) {
  return element("pre", { className, tabIndex: 0 }, ...children);
}

function drawDiff(diff) {
  const lines = diff.replace(/\n$/, "").split("\n");
  return block("diff", ...lines.map(drawDiffLine));
}

function drawDiffLine(line) {
  const sign = line.slice(0, 1);
  return element("div", { className: diffClasses[sign] ?? "" }, element("span", { className: "sign" }, sign), line.slice(1));
}

function drawQuestion({ text, options = [] }) {
  const items = options.map((option) => element("li", {}, element("b", {}, option.label), option.text));
  return element("div", { className: "question" }, element("p", {}, text), element("ul", {}, ...items));
}

function drawArguments(pairs) {
  return element("dl", {}, ...pairs.flatMap(({ label, text }) => [element("dt", {}, label), element("dd", {}, text)]));
}

function cutMark() {
  return element("p", { className: "cut" }, say("cut"));
}
