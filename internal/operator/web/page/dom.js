// Whatever comes from the daemon enters the page here: as a text node, or as Markdown that the daemon has sanitised.

export const byId = (id) => document.getElementById(id);

// element makes an element with these properties. A child that is a string becomes text, and an empty one is left out.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// The content policy lets only this one policy turn a string into markup.
const policy = window.trustedTypes?.createPolicy("sanitised", { createHTML: (html) => html });

export function sanitisedMarkdown(html) {
  const node = element("div", { className: "markdown", innerHTML: policy?.createHTML(html) ?? html });
  for (const scrollable of node.querySelectorAll("pre, table")) {
    scrollable.tabIndex = 0;
  }
  return node;
}

// setChildren moves only the nodes that are out of place, so that the others keep the focus and the selection.
export function setChildren(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) {
    if (!wanted.has(child)) child.remove();
  }
  nodes.forEach((node, index) => {
    const present = parent.children[index] ?? null;
    if (present !== node) parent.insertBefore(node, present);
  });
}

// setText leaves a text alone that has not changed, so that a screen reader does not say it again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
