// The server draws and escapes every message; this script places them and sends what the person does.
const $ = (id) => document.getElementById(id);
const messages = $("messages");
let thread = sessionStorage.getItem(location.search) ?? "";
let hasWritten = false;
let lastWritten = ""; // if the bot answers this message in a thread, the person goes on there
let files = [];
let toastTimer;

function toast(text, refused) {
  Object.assign($("toast"), { textContent: text, hidden: !text, className: refused ? "refused" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 4000);
}

async function post(path, body) {
  try {
    const response = await fetch(path + location.search, { method: "POST", body });
    toast((await response.text()).trim(), !response.ok);
    return response.ok;
  } catch {
    toast($("offline").textContent, true);
    return false;
  }
}

function place({ id, root, html }) {
  const item = document.createElement("section");
  item.innerHTML = html;
  for (const link of item.querySelectorAll(".markdown a")) link.target = "_blank";
  const article = item.querySelector("article");
  if ($(id)) {
    $(id).replaceWith(article);
    return;
  }
  (root ? $(root).nextElementSibling : messages).append(item);
  if (id === thread) replyIn(article);
  if (hasWritten && article.matches(".mine")) lastWritten = id;
  if (root === lastWritten && article.matches(".bot")) {
    lastWritten = "";
    replyIn($(root));
  }
  if (location.hash === "#" + article.dataset.thread) followLink(article.dataset.thread);
  const reveal = () => item.scrollIntoView({ block: "nearest" });
  item.addEventListener("load", reveal, true); // a picture makes it taller
  reveal();
}

function note(id, text) {
  $(id).hidden = !text;
  $(id).querySelector("span").textContent = text;
}

function replyIn(root) {
  thread = root?.id ?? "";
  sessionStorage.setItem(location.search, thread);
  note("target", root ? root.querySelector(".content").innerText.trim() || "…" : "");
}

// followLink does what Lark does with a link to a thread. One that is not in this chat is in the group.
function followLink(threadID) {
  const inner = messages.querySelector(`.thread [data-thread="${CSS.escape(threadID)}"]`);
  if (!inner) {
    location.assign($("chats").lastElementChild.href + "#" + threadID);
    return;
  }
  replyIn(inner.closest(".thread").previousElementSibling);
  inner.scrollIntoView();
}

function attach(chosen) {
  files = chosen;
  note("attached", files.map((file) => file.name).join(", "));
}

function say(text, attached) {
  const body = new FormData();
  body.set("text", text);
  body.set("thread", thread);
  body.set("mention", $("mention").control.checked);
  for (const file of attached) body.append("file", file);
  hasWritten = true;
  return post("say", body);
}

async function send() {
  const [text, attached] = [$("text").value, files];
  $("text").value = "";
  attach([]);
  if (!(await say(text, attached))) {
    $("text").value ||= text;
    attach(attached);
  }
}

function press(button) {
  const body = new URLSearchParams(button.form ? new FormData(button.form) : "");
  body.set("message", button.closest("article").id);
  body.set("card", button.dataset.card);
  body.set("choice", button.dataset.choice);
  post("click", body);
}

messages.onclick = (event) => {
  const { target } = event;
  const linkedThread = target.href && new URL(target.href).searchParams.get("open_thread_id");
  if (linkedThread) {
    event.preventDefault();
    followLink(linkedThread);
  }
  if (target.matches("button.recall")) post("recall", new URLSearchParams({ message: target.parentElement.id }));
  if (target.matches("button[data-choice]")) press(target);
  if (target.matches("button.reply")) {
    replyIn(target.parentElement.querySelector("article"));
    $("text").focus();
  }
};
// Enter in a card's field presses its last button, which sends the words and never allows anything.
messages.onkeydown = (event) => {
  if (event.key === "Enter" && !event.isComposing && event.target.matches("form input")) {
    event.preventDefault();
    press([...event.target.form.querySelectorAll("button")].at(-1));
  }
};
$("suggestions").onclick = ({ target }) => target.value && say(target.value, []);
$("target").querySelector("button").onclick = () => replyIn(null);
$("attached").querySelector("button").onclick = () => attach([]);
$("attach").onclick = () => $("files").click();
$("files").onchange = ({ target }) => {
  attach([...files, ...target.files]);
  target.value = "";
};
$("send").onclick = send;
$("text").onpaste = ({ clipboardData }) => attach([...files, ...clipboardData.files]);
$("text").onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    send();
  }
};

const events = new EventSource("events" + location.search);
events.onmessage = ({ data }) => place(JSON.parse(data));
events.onopen = () => ($("offline").hidden = true);
events.onerror = () => ($("offline").hidden = false);
