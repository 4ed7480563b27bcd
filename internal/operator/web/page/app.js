// The conversations, and one of them live. Whatever comes from the daemon enters
// the page as a text node, never as markup.

const WINDOW = 200; // entries drawn at first, and with each "Show earlier"
const $ = (id) => document.getElementById(id);
let view = new AbortController(); // ends the loops of the view that is showing

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function show(section, title, notice = "") {
  for (const id of ["login", "conversations", "conversation"]) $(id).hidden = id !== section;
  $("back").hidden = section !== "conversation";
  $("title").textContent = document.title = title;
  $("state").textContent = "";
  $("notice").textContent = notice;
}

function askForToken(notice) {
  view.abort();
  sessionStorage.removeItem("token");
  show("login", "botmux", notice);
  $("token").focus();
}

// poll hands each answer from url() to use, which returns the notice to show, until the view ends.
async function poll(url, pause, use) {
  const { signal } = view;
  // A header holds bytes, so the token goes as UTF-8.
  const token = String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem("token")));
  for (let last = ""; !signal.aborted; ) {
    let notice, wait = 2000;
    try {
      const response = await fetch(url(last !== ""), { signal, headers: { Authorization: `Bearer ${token}` } });
      if (response.status === 401) return askForToken("That token was refused.");
      const body = response.status === 200 ? await response.json() : await response.text();
      if (response.ok) wait = pause;
      notice = use(response, body) ?? "";
    } catch {
      notice = "Cannot reach botmux. Trying again…";
    }
    if (signal.aborted) return;
    if (notice !== last) $("notice").textContent = last = notice;
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

function watchConversations(use) {
  poll(() => "v1/conversations", 2000, (response, body) => (response.ok ? use(body.conversations) : body));
}

function showList() {
  show("conversations", "Conversations");
  let drawn;
  watchConversations((all) => {
    if (drawn !== (drawn = JSON.stringify(all))) $("conversations").replaceChildren(...all.map(drawConversation));
    if (all.length === 0) return "No conversations yet. Send the bot a message.";
  });
}

function drawConversation({ id, state, workdir }) {
  const link = element("a", "", element("b", "", id), element("span", "state", state), element("small", "", workdir));
  link.href = `#c=${encodeURIComponent(id)}`;
  return element("li", "", link);
}

// drawEntry puts a tool's result inside its call, if calls has it.
function drawEntry(entry, calls) {
  const node = element("div", `entry ${entry.role}${entry.error ? " failed" : ""}`);
  if (entry.text) node.append(element("div", "text", entry.text));
  if (entry.role === "user" && entry.time) {
    node.append(element("time", "", new Date(entry.time).toLocaleString([], { dateStyle: "short", timeStyle: "short" })));
  }
  for (const tool of entry.tools ?? []) {
    let call = entry.role === "tool" && calls.get(tool.id);
    if (!call) {
      call = element("details", "", element("summary", "", element("b", "", tool.name ?? "Result"), tool.input ?? ""));
      calls.set(tool.id, call);
      node.append(call);
    }
    call.append(element("pre", "", tool.input ?? tool.output ?? "(no output)"));
    if (tool.error) call.classList.add("failed");
  }
  return node.hasChildNodes() ? [node] : [];
}

function showConversation(id) {
  show("conversation", id);
  let offset = "-1";
  let path = []; // the fold of the stream
  let first = 0; // path[first..drawn] is on the page
  let drawn = 0;
  let calls;

  function drawFrom(start) {
    first = drawn = Math.max(0, start);
    calls = new Map();
    $("entries").replaceChildren();
    $("earlier").hidden = first === 0;
    drawRest();
  }
  function drawRest() {
    while (drawn < path.length) $("entries").append(...drawEntry(path[drawn++], calls));
  }
  function apply(records) {
    const page = document.documentElement;
    const following = page.scrollHeight - scrollY - innerHeight < 80;
    let redraw = records.length > WINDOW;
    for (const record of records) {
      if (record.kind === "entry") path.push(record.entry);
      if (record.kind === "truncated") {
        path.length = path.findLastIndex((entry) => entry.id === record.rewoundTo) + 1;
        redraw = true;
      }
    }
    if (redraw) drawFrom(path.length - WINDOW);
    else drawRest();
    if (following) scrollTo(0, page.scrollHeight);
  }

  drawFrom(0);
  $("earlier").onclick = () => {
    const fromEnd = document.documentElement.scrollHeight - scrollY;
    drawFrom(first - WINDOW);
    scrollTo(0, document.documentElement.scrollHeight - fromEnd);
  };
  watchConversations((all) => {
    $("state").textContent = all.find((c) => c.id === id)?.state ?? "";
  });
  // While a notice shows, a plain read is quicker to tell that all is well.
  const url = (noticed) => `v1/streams/${encodeURIComponent(id)}?offset=${offset}${noticed ? "" : "&live=long-poll"}`;
  poll(url, 0, (response, body) => {
    if (response.ok) {
      apply(body || []);
      offset = response.headers.get("Stream-Next-Offset");
      return "";
    }
    if (response.status === 404 || response.status === 410) {
      [offset, path] = ["-1", []];
      drawFrom(0);
    }
    return response.status === 404 ? "There is no such conversation. It may have been deleted." : body;
  });
}

// The address is #c=CONVERSATION. It may also bring a token, which is taken out of it at once.
function route() {
  view.abort();
  view = new AbortController();
  const address = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  if (address.has("token")) {
    sessionStorage.setItem("token", address.get("token"));
    address.delete("token");
    history.replaceState(null, "", `#${address}`);
  }
  if (!sessionStorage.getItem("token")) askForToken();
  else if (address.has("c")) showConversation(address.get("c"));
  else showList();
}

$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value.trim());
  $("token").value = "";
  route();
};
onhashchange = route;
route();
