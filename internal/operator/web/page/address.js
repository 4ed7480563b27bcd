// The part of the address behind "#" says what the page shows. It is never sent to a server.
//
//   #q=WORDS                      the list
//   #c=CONVERSATION               one conversation
//   #c=CONVERSATION&view=terminal its terminal
//   …&link=TOKEN                  read by a link, with no way to the list
//   …&token=TOKEN, …&lang=zh      are stored, and taken out of the address

export function readAddress() {
  const query = location.hash.slice(1).replaceAll("+", "%2B"); // a token may have a plus sign
  return Object.fromEntries(new URLSearchParams(query));
}

export function hrefOf(address) {
  const pairs = Object.entries(address).filter(([, value]) => value);
  return "#" + pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
}

// replaceAddress changes the address, but neither the view nor the history.
export function replaceAddress(address) {
  history.replaceState(null, "", hrefOf(address));
}
