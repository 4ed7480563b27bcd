// The view that asks for the token.

import { element } from "./dom.js";
import { remark, showFrame } from "./frame.js";
import { storedToken } from "./stored.js";
import { say } from "./words.js";

export function showSignIn(onDone) {
  const input = element("input", { id: "token", type: "password", autocomplete: "current-password", required: true });
  const label = element("label", { htmlFor: "token" }, say("tokenLabel"));
  const form = element("form", {}, label, input, element("button", {}, say("open")), remark(say("tokenAdvice")));
  form.onsubmit = (event) => {
    event.preventDefault();
    storedToken.set(input.value.trim());
    onDone();
  };
  showFrame({ title: "botmux", content: [form] });
  input.focus();
}
