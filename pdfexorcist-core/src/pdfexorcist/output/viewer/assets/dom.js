// DOM helpers. A document's text enters the page only as text nodes, never as markup.

export const getElement = (id) => document.getElementById(id);

export function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function createSvg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function createRect([x0, top, x1, bottom], className) {
  return createSvg("rect", {
    x: x0,
    y: top,
    width: x1 - x0,
    height: bottom - top,
    class: className,
  });
}

/** Wraps a click handler so that the second click of a double click does nothing. */
export function ignoreRepeatClicks(action) {
  return (event) => event.detail > 1 || action();
}

export function createButton(label, action, properties = {}) {
  const onclick = ignoreRepeatClicks(action);
  return createElement("button", { type: "button", onclick, ...properties }, ...[label].flat());
}

export const createKey = (key) => createElement("kbd", {}, key);

export function formatCount(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function saveFile(name, blob) {
  createElement("a", { href: URL.createObjectURL(blob), download: name }).click();
}
