// Chooses the view that the address asks for.

import { hrefOf, readAddress, replaceAddress } from "./address.js";
import { showConversation } from "./conversation.js";
import { Daemon } from "./daemon.js";
import { byId } from "./dom.js";
import { remark, showFrame, showNotice } from "./frame.js";
import { handleKey } from "./keys.js";
import { showList } from "./list.js";
import { showSignIn } from "./sign-in.js";
import { storedLanguage, storedToken } from "./stored.js";
import { say, switchLanguage } from "./words.js";

let daemon = null; // that of the view which is showing
let listAddress = {}; // so that the way back keeps the search

function route() {
  daemon?.close();
  const { token, lang, ...address } = readAddress();
  const isByLink = Boolean(address.link && address.c);
  if (token && !isByLink) storedToken.set(token);
  if (lang) storedLanguage.set(lang);
  replaceAddress(address);

  if (isByLink) {
    connect(address.link, showExpiry);
    showConversation(daemon, address);
  } else if (!storedToken.get()) {
    showSignIn(route);
  } else if (address.c) {
    connect(storedToken.get(), askForAnotherToken);
    showConversation(daemon, address, hrefOf(listAddress));
  } else {
    connect(storedToken.get(), askForAnotherToken);
    listAddress = address;
    showList(daemon, address.q ?? "", noteSearch);
  }
}

function connect(token, onRefusal) {
  daemon = new Daemon(token, (failure) => {
    if (failure?.kind === "refused") {
      daemon.close();
      onRefusal();
    } else {
      showNotice(failure ? say(`failure.${failure.kind}`, failure.machines.join(", ")) : "");
    }
  });
}

function noteSearch(words) {
  listAddress = { q: words };
  replaceAddress(listAddress);
}

function showExpiry() {
  showFrame({ title: "botmux", content: [remark(say("linkExpired"))] });
}

function askForAnotherToken() {
  storedToken.forget();
  showSignIn(route);
  showNotice(say("tokenRefused"));
}

byId("language").onclick = () => {
  switchLanguage();
  route();
};
byId("sign-out").onclick = () => {
  storedToken.forget();
  route();
};
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("storage", route); // another tab has signed in or out, or switched the language
addEventListener("keydown", handleKey);
route();
