// The viewport as text with refs. Subtrees that are off screen are skipped, so the page's size hardly matters.

const VIEW_CHARACTERS = 6000;
const VIEW_ELEMENTS = 150;
const ROLES = /^(link|button|checkbox|radio|switch|tab|menuitem\w*|option|combobox|textbox|searchbox|slider|treeitem)$/;
const INPUT_ROLES = {
  submit: "button", button: "button", reset: "button", image: "button", file: "button",
  checkbox: "checkbox", radio: "radio", range: "slider", search: "searchbox",
};
const TAG_ROLES = new Map([["button", "button"], ["summary", "button"], ["select", "combobox"], ["textarea", "textbox"]]);

const refs = new WeakMap();
const referred = new Map();

function roleOf(element) {
  if (ROLES.test(element.role ?? "")) return element.role;
  if (element.localName === "a") return element.hasAttribute("href") ? "link" : null;
  if (element.localName === "input" && isSearchBox(element)) return "searchbox";
  if (element.localName === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (element.isContentEditable) return "textbox";
  return TAG_ROLES.get(element.localName) ?? (element.hasAttribute("onclick") && !element.childElementCount ? "button" : null);
}

function valueOf(element, role) {
  if (/checkbox|radio|switch/.test(role)) return element.checked || element.ariaChecked === "true" ? "checked" : "unchecked";
  if (matches(element, SECRET)) return element.value ? "••••" : "";
  if (element.localName === "select") return clip(tidy(element.selectedOptions[0]?.label ?? ""), 100);
  if (/textbox|searchbox|combobox|slider/.test(role)) return clip(tidy(String(element.value ?? element.innerText)), 100);
  const expanded = element.localName === "summary" ? String(element.parentElement.open) : element.ariaExpanded;
  return expanded ? (expanded === "true" ? "expanded" : "collapsed") : null;
}

const isDisabled = (element) => matches(element, ":disabled, [aria-disabled=true]");

// In a long run of siblings that lie one below another, start near the first that reaches the screen.
function firstOnScreen(children, area) {
  let [low, high] = [0, children.length];
  while (high - low > 40) {
    const middle = (low + high) >> 1;
    let at = middle;
    while (at < middle + 10 && !children[at].getClientRects?.().length) at++;
    if (at === middle + 10) break;
    if (boxOf(children[at]).bottom < area.top) low = middle;
    else high = middle;
  }
  return Math.max(0, low - 10);
}

class Viewer {
  text = "";
  elements = [];
  seen = new Set();

  constructor(nextRef) {
    this.nextRef = nextRef;
  }

  isFull() {
    return this.text.length > VIEW_CHARACTERS || this.elements.length >= VIEW_ELEMENTS;
  }

  // Returns whether the element lies wholly below the area.
  visit(element, area, depth = 0) {
    if (UNSHOWN.has(element.localName) || this.seen.has(element) || depth > 400) return false;
    const box = boxOf(element);
    const style = styleOf(element);
    if (style.position === "fixed") area = viewport();
    const spills = () => style.overflowY === "visible" && box.top < area.bottom && box.top + element.scrollHeight > area.top;
    if (box.width && box.height && !overlap(box, area) && !spills()) return box.top >= area.bottom;
    if (isConcealed(element, style)) return false;
    this.seen.add(element);
    const edge = isInline(style) ? "" : style.display === "table-cell" ? " " : "\n";
    this.text += edge + (/^h[1-6]$/.test(element.localName) ? "# " : element.localName === "br" ? "\n" : "");
    const role = roleOf(element);
    if (role) {
      if (style.visibility === "visible" && overlap(box, area)) this.addElement(element, role);
    } else if (!OPAQUE.has(element.localName)) {
      const clips = (style.overflowY !== "visible" && !isInline(style) && element !== document.body) || isFrame(element);
      const inner = clips ? overlap(box, area) : area;
      if (inner) this.visitChildren(element, style, inner, depth);
    }
    this.text += edge;
    return false;
  }

  visitChildren(element, style, area, depth) {
    const children = childrenOf(element);
    const inOrder = children.length > 100 && style.columnCount === "auto" && style.columnWidth === "auto";
    let below = 0;
    for (let at = inOrder ? firstOnScreen(children, area) : 0; at < children.length && !this.isFull(); at++) {
      const child = children[at];
      if (child.nodeType === Node.TEXT_NODE) this.addText(child, style, area);
      else if (child.nodeType === Node.ELEMENT_NODE) below = this.visit(child, area, depth + 1) ? below + 1 : 0;
      if (inOrder && below > 10) break;
    }
  }

  addText(node, style, area) {
    if (!/\S/.test(node.data)) return void (this.text += " ");
    if (!showsText(style)) return;
    const range = node.ownerDocument.createRange();
    range.selectNodeContents(node);
    const box = onScreen(range.getBoundingClientRect(), node.ownerDocument);
    const shown = overlap(box, area);
    if (!shown) return;
    // Of a text that is taller than the screen, take the share that is on it.
    const at = (y) => Math.round((node.data.length * (y - box.top)) / box.height);
    const text = box.height > area.height ? node.data.slice(at(shown.top), at(shown.bottom)) : node.data;
    this.text += text.slice(0, VIEW_CHARACTERS).replace(/\s+/g, " ");
  }

  addElement(element, role) {
    if (!refs.has(element)) refs.set(element, this.nextRef++);
    const [ref, name, value] = [refs.get(element), nameOf(element), valueOf(element, role)];
    if (counting || !referred.has(ref)) referred.set(ref, { element: new WeakRef(element), name });
    this.elements.push({ ref, role, name, value, url: webAddress(element) });
    this.text += `[${ref} ${role}${name && `: ${name}`}${value ? ` = ${value}` : ""}${isDisabled(element) ? " (disabled)" : ""}]`;
  }
}

function survey(nextRef) {
  const viewer = new Viewer(nextRef);
  viewer.visit(document.body ?? document.documentElement, viewport());
  for (const overlay of overlays()) viewer.visit(overlay, viewport());
  const lines = viewer.text.split("\n").map(tidy).filter((line) => line && line !== "#");
  if (viewer.isFull()) lines.push("(More is on this screen.)");
  return { text: lines.join("\n"), elements: viewer.elements, nextRef: viewer.nextRef };
}

let counting = true;
api.view = (nextRef, counts) => {
  counting = counts;
  const scroller = mainScroller();
  const screens = (pixels) => (pixels < 2 ? 0 : pixels / areaOf(scroller).height);
  const [above, below] = [-1, 1].map((direction) => screens(roomIn(scroller, direction)));
  return { url: location.href, title: pageTitle(), above, below, ...survey(nextRef) };
};

// What is on screen, to tell whether a click changed it. It gives out no refs.
api.appearance = () => {
  const viewer = new Viewer(0);
  viewer.addElement = (element, role) => (viewer.text += `[${nameOf(element)} ${valueOf(element, role)}]`);
  for (const root of [document.body ?? document.documentElement, ...overlays()]) viewer.visit(root, viewport());
  return JSON.stringify([viewer.text, api.state(), document.activeElement?.matches("input, textarea, select")]);
};

// An element whose name has changed is no longer the one that was seen.
api.chooseRef = (ref) => {
  const known = referred.get(ref);
  const element = known?.element.deref();
  if (!element?.isConnected || nameOf(element) !== known.name) return null;
  choose(element);
  const submits = Boolean(element.form) && /^(submit|image)$/.test(element.type);
  const box = submits ? [...fieldsOf(element.form)].find(isSearchBox) : null;
  return { name: known.name, disabled: isDisabled(element), url: webAddress(element), submits, search: box?.value ?? null };
};

api.chosen = () => target.element;
api.aim = (ref) => {
  const known = referred.get(ref);
  const element = known?.element.deref();
  if (!element?.isConnected) return null;
  choose(element);
  const role = roleOf(element);
  const submits = Boolean(element.form) && /^(submit|image)$/.test(element.type);
  const options = [...(element.options ?? [])].map((option) => option.label);
  const kind = element.localName === "input" ? element.type : element.localName;
  const state = { disabled: isDisabled(element), readonly: Boolean(element.readOnly), secret: matches(element, SECRET), checked: /checkbox|radio/.test(role) ? Boolean(element.checked) : null, origin: location.origin };
  return { was: known.name, element: { ref, role, name: nameOf(element), value: valueOf(element, role), url: webAddress(element), submits, options, kind, ...state } };
};
api.wholeBox = () => asList(boxOf(target.element));
