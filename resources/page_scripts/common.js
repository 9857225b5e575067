// Shared by all page scripts. browser/scripts.py joins the files into one scope, and calls what is on `api`.

const UNSHOWN = new Set(["script", "style", "noscript", "template", "head", "option", "datalist"]);
const OPAQUE = new Set(["svg", "canvas", "video", "audio", "object", "select", "textarea", "input", "img"]);

const tidy = (text) => text.replace(/[\u00ad\u200b\ufeff]/g, "").replace(/[\s\x00-\x1f\x85]+/g, " ").trim().toWellFormed();
const clip = (text, length) => (text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text);

// A form's fields hide its own properties of the same name, so these are taken from the prototypes.
const getter = (type, name) => Function.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const childNodesOf = getter(Node, "childNodes");
const parentElementOf = getter(Node, "parentElement");
const fieldsOf = getter(HTMLFormElement, "elements");
const matches = Function.call.bind(Element.prototype.matches);

const styleOf = (element) => getComputedStyle(element);
const isInline = (style) => /^(inline|contents|ruby|math$)/.test(style.display);
const isFrame = (element) => element.localName === "iframe" || element.localName === "frame";
const pageTitle = () => clip(tidy(document.title), 300);
const viewport = () => new DOMRect(0, 0, innerWidth, innerHeight);

// Children as they are drawn: through open shadow roots, slots and frames of the same origin.
function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  if (element.localName === "slot" && element.assignedNodes?.().length) return element.assignedNodes();
  if (isFrame(element)) return element.contentDocument?.body ? [element.contentDocument.body] : [];
  if (element.localName === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  return childNodesOf(element);
}

function parentOf(node) {
  return node.assignedSlot ?? parentElementOf(node) ?? node.parentNode?.host ?? node.ownerDocument?.defaultView?.frameElement;
}

function* ancestry(node) {
  for (; node; node = parentOf(node)) yield node;
}

function isInside(node, outer) {
  for (const ancestor of ancestry(node)) if (ancestor === outer) return true;
  return false;
}

function queryDeep(root, selector, found = []) {
  const inner = root.shadowRoot ?? (isFrame(root) ? root.contentDocument : null);
  if (inner) queryDeep(inner, selector, found);
  for (const element of root.querySelectorAll("*")) {
    if (matches(element, selector)) found.push(element);
    const nested = element.shadowRoot ?? (isFrame(element) ? element.contentDocument : null);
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

const boxOf = (element) => onScreen(element.getBoundingClientRect(), element.ownerDocument);
const asList = (box) => [box.x, box.y, box.width, box.height];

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
    const root = element.shadowRoot ?? (isFrame(element) ? element.contentDocument : null);
    const origin = root ? onScreen(new DOMRect(), root.ownerDocument ?? root) : null;
    const inner = root?.elementFromPoint(x - origin.x, y - origin.y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

// Whether a person can see nothing of an element or of what is in it.
function isConcealed(element, style) {
  if (style.display === "none" || style.contentVisibility === "hidden") return true;
  if (style.opacity === "0") {
    const fadesInOnScroll = style.transitionDuration !== "0s" && boxOf(element).top >= innerHeight;
    if (!fadesInOnScroll) return true;
  }
  const positioned = style.position !== "static";
  const clips = style.overflowY !== "visible" && !isInline(style) && element !== element.ownerDocument.body;
  if (!positioned && !clips) return false;
  if (/^rect\((\dpx,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return true;
  const box = element.getBoundingClientRect();
  if (clips && style.display !== "contents" && (box.width <= 1 || box.height <= 1)) return true;
  return positioned && box.right + scrollX < 0 || (style.position === "absolute" && parseFloat(style.top) < -999);
}

function showsText(style) {
  const transparent = style.color === "rgba(0, 0, 0, 0)" && style.backgroundClip !== "text";
  return style.visibility === "visible" && parseFloat(style.fontSize) >= 2 && !transparent;
}

function isVisible(element) {
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

function webAddress(element) {
  const isLink = element.localName === "a" && typeof element.href === "string";
  return isLink && /^https?:/.test(element.href) && element.href.length < 4000 ? element.href : null;
}

function nameOf(element) {
  const attribute = (name) => element.getAttribute(name);
  const root = element.getRootNode();
  const labelledBy = attribute("aria-labelledby")?.split(/\s+/).map((id) => root.getElementById?.(id)?.textContent ?? "");
  const isField = matches(element, "input, select, textarea, [contenteditable]");
  const name =
    (isField ? "" : element.innerText?.trim()) ||
    attribute("aria-label") ||
    labelledBy?.join(" ").trim() ||
    element.labels?.[0]?.innerText ||
    (matches(element, "input:is([type=submit], [type=button], [type=reset])") && (element.value || element.type)) ||
    attribute("placeholder") ||
    attribute("title") ||
    attribute("alt") ||
    element.querySelector("img[alt]")?.alt ||
    (isField && attribute("name"));
  return clip(tidy(name || ""), 100);
}

const SECRET =
  "input:is([type=password], [autocomplete*=password], [autocomplete*=one-time-code], [autocomplete*=cc-])";

// Boxes that float over the page, found at a cost that does not grow with it.
function overlays() {
  const found = new Set();
  const floats = (element) => /fixed|sticky/.test(styleOf(element).position) || matches(element, "dialog[open]");
  for (const [across, down] of [[0.5, 0.5], [0.5, 0.03], [0.12, 0.92], [0.5, 0.96], [0.88, 0.92]]) {
    const floating = [...ancestry(elementAt(innerWidth * across, innerHeight * down))].findLast(floats);
    if (floating) found.add(floating);
  }
  for (const element of nearTheRoot()) if (floats(element) && element.checkVisibility()) found.add(element);
  return [...found];
}

function nearTheRoot() {
  const found = [];
  let level = [document.documentElement];
  for (let depth = 0; depth < 4; depth++) {
    level = level.flatMap((element) => {
      const children = [];
      const all = (element.shadowRoot ?? element).children;
      for (let index = 0; index < all.length; index++) {
        if (index === 15) index = Math.max(index, all.length - 15);
        if (!UNSHOWN.has(all[index].localName)) children.push(all[index]);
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
