// Shared by all page scripts. browser/scripts.py joins the files into one scope, and calls what is on `api`.

const UNSHOWN = new Set(["script", "style", "noscript", "template", "head", "option", "datalist"]);
const OPAQUE = new Set(["svg", "canvas", "video", "audio", "object", "select", "textarea", "input", "img"]);

const UNDRAWN = /[\u00ad\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

const spaced = (text) =>
  text
    .replace(UNDRAWN, "")
    .replace(/[\s\x00-\x1f\x85]+/g, " ")
    .toWellFormed();
const tidy = (text) => spaced(text).trim();
// Half a word is dropped, since half of a secret would no longer be known as one.
const clip = (text, length) =>
  text.length > length
    ? `${text
        .slice(0, length)
        .replace(/ [!-~]{0,40}$|.$/s, "")
        .toWellFormed()}…`
    : text;

// A form's fields hide its own properties of the same name, so these are taken from the prototypes.
const getter = (type, name) => Function.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const method = (type, name) => Function.call.bind(type.prototype[name]);
const childNodesOf = getter(Node, "childNodes");
const parentElementOf = getter(Node, "parentElement");
const typeOf = getter(Node, "nodeType");
const documentOf = getter(Node, "ownerDocument");
const tagOf = getter(Element, "localName");
const openRootOf = getter(Element, "shadowRoot");
const fieldsOf = getter(HTMLFormElement, "elements");
const matches = method(Element, "matches");
const attributeOf = method(Element, "getAttribute");
const rectOf = method(Element, "getBoundingClientRect");
const UNCLOBBERED = {
  get(form, name) {
    const value = Reflect.get(HTMLFormElement.prototype, name, form);
    return typeof value === "function" ? value.bind(form) : value;
  },
};
// For any other property of a node that may be a form.
const plain = (node) => (node[Symbol.toStringTag] === "HTMLFormElement" ? new Proxy(node, UNCLOBBERED) : node);

// Reading a computed style is most of what a view costs, and nothing changes during one pass.
let remembered = null;
const REMEMBERING = { get: (known, name) => (known[name] ??= known.live[name]) };

function inOnePass(work) {
  remembered = new Map();
  try {
    return work();
  } finally {
    remembered = null;
  }
}

function styleOf(element) {
  if (!remembered) return getComputedStyle(element);
  let style = remembered.get(element);
  if (!style) remembered.set(element, (style = new Proxy({ live: getComputedStyle(element) }, REMEMBERING)));
  return style;
}

const isInline = (style) => /^(inline|contents|ruby|math$)/.test(style.display);
const isFrame = (element) => /^i?frame$/.test(tagOf(element));
const pageTitle = () => clip(tidy(document.title), 300);
const viewport = () => new DOMRect(0, 0, innerWidth, innerHeight);

const closedRoots = new WeakMap();
const shadowOf = (element) => openRootOf(element) ?? closedRoots.get(element);
const innerRootOf = (element) => shadowOf(element) ?? (isFrame(element) ? element.contentDocument : null);

// Children as they are drawn: through shadow roots, slots and frames of the same origin.
function childrenOf(element) {
  const [root, tag] = [shadowOf(element), tagOf(element)];
  if (root) return root.childNodes;
  if (tag === "slot" && element.assignedNodes?.().length) return element.assignedNodes();
  if (isFrame(element)) return element.contentDocument?.body ? [element.contentDocument.body] : [];
  if (tag === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  return childNodesOf(element);
}

function parentOf(node) {
  const parent = parentElementOf(node);
  if (!parent) {
    const owner = documentOf(node);
    return plain(node).parentNode?.host ?? (owner === document ? null : owner?.defaultView?.frameElement);
  }
  const slots = shadowOf(parent)?.querySelectorAll("slot");
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

function* ancestry(node) {
  for (; node; node = parentOf(node)) yield node;
}

function isInside(node, outer) {
  for (const ancestor of ancestry(node)) if (ancestor === outer) return true;
  return false;
}

function queryDeep(root, selector, found = []) {
  const inner = typeOf(root) === Node.ELEMENT_NODE && innerRootOf(root);
  if (inner) queryDeep(inner, selector, found);
  for (const element of plain(root).querySelectorAll("*")) {
    if (matches(element, selector)) found.push(element);
    const nested = innerRootOf(element);
    if (nested) queryDeep(nested, selector, found);
  }
  return found;
}

// A rectangle of `owner`'s document, in the coordinates of the top window.
function onScreen(rect, owner) {
  let { x, y } = rect;
  for (let view = owner.defaultView; view && view !== window && view.frameElement; view = view.parent) {
    const frame = view.frameElement;
    const outer = frame.getBoundingClientRect();
    x += outer.x + frame.clientLeft;
    y += outer.y + frame.clientTop;
  }
  return new DOMRect(x, y, rect.width, rect.height);
}

const boxOf = (element) => onScreen(rectOf(element), documentOf(element));
const asList = (box) => [box.x, box.y, box.width, box.height];
const middleOf = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
const holds = (box, x, y) => x >= box.left && x < box.right && y >= box.top && y < box.bottom;
const meets = (one, other) =>
  one.top < other.bottom && one.bottom > other.top && one.left < other.right && one.right > other.left;

function overlap(one, other) {
  const x = Math.max(one.left, other.left);
  const y = Math.max(one.top, other.top);
  const width = Math.min(one.right, other.right) - x;
  const height = Math.min(one.bottom, other.bottom) - y;
  return width > 0 && height > 0 ? new DOMRect(x, y, width, height) : null;
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const root = innerRootOf(element);
    const origin = root ? onScreen(new DOMRect(), root.ownerDocument ?? root) : null;
    const inner = root?.elementFromPoint(x - origin.x, y - origin.y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

function focusedElement() {
  let focused = document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement);) focused = inner;
  // A control that was just disabled loses the focus only when the next frame is drawn, which may be late.
  return focused && matches(focused, ":disabled") ? document.body : focused;
}

function isVisible(element) {
  const box = rectOf(element);
  return (
    box.width > 1 && box.height > 1 && plain(element).checkVisibility({ visibilityProperty: true, opacityProperty: true })
  );
}

function webAddress(element) {
  const address = tagOf(element) === "a" && element.href;
  // An address that does not parse is given as it was written, with no protocol.
  return typeof address === "string" && /^https?:/.test(element.protocol) && address.length < 4000 ? address : null;
}

const SECRET = "input:is([type=password], [autocomplete*=password], [autocomplete*=one-time-code], [autocomplete*=cc-])";

const secrets = new WeakSet();

// A password stays one when the page's "show" button makes it plain text.
function isSecret(element) {
  if (tagOf(element) !== "input") return secrets.has(element);
  if (matches(element, SECRET) || styleOf(element).webkitTextSecurity !== "none") secrets.add(element);
  return secrets.has(element);
}

// Boxes that float over the page, found at a cost that does not grow with it.
function overlays() {
  const found = new Set();
  const floats = (element) => /fixed|sticky/.test(styleOf(element).position) || matches(element, "dialog[open]");
  for (const [across, down] of [
    [0.5, 0.5],
    [0.5, 0.03],
    [0.12, 0.92],
    [0.5, 0.96],
    [0.88, 0.92],
  ]) {
    const floating = [...ancestry(elementAt(innerWidth * across, innerHeight * down))].findLast(floats);
    if (floating) found.add(floating);
  }
  for (const element of nearTheRoot()) if (floats(element) && plain(element).checkVisibility()) found.add(element);
  return [...found];
}

function nearTheRoot() {
  const found = [];
  let level = [document.documentElement];
  for (let depth = 0; depth < 4; depth++) {
    level = level.flatMap((element) => {
      const children = [];
      const all = (shadowOf(element) ?? plain(element)).children;
      for (let index = 0; index < all.length; index++) {
        if (index === 15) index = Math.max(index, all.length - 15);
        if (!UNSHOWN.has(tagOf(all[index]))) children.push(all[index]);
      }
      return children;
    });
    level = level.length > 80 ? [...level.slice(0, 40), ...level.slice(-40)] : level;
    found.push(...level);
  }
  return found;
}

api.state = () => {
  const elements = document.getElementsByTagName("*").length;
  // This is asked many times while a page loads, and a large page's text takes long to gather.
  const text = elements < 5000 ? (document.body?.textContent ?? "") : (document.body?.firstChild?.data ?? "");
  const isEmpty = () => !document.body?.innerText.trim() && !document.querySelector("img, canvas, iframe, frame, input");
  return {
    ready: document.readyState,
    title: pageTitle(),
    elements,
    length: text.length,
    awaitsScripts: elements < 200 && document.scripts.length > 0 && isEmpty(),
    isPdf: /^\s*%PDF-\d/.test(text.slice(0, 1024)),
  };
};
