// What a picture of the page lacks while the user has the browser: pickers, the cursor, the caret and the clipboard.

const MOST_OPTIONS = 5000;
const TEXT_FIELD = "textarea, input:not([type=button], [type=submit], [type=reset], [type=image], [type=checkbox], [type=radio], [type=range], [type=color], [type=file], [type*=date], [type=time], [type=month], [type=week])";

// A field stays secret after “Show password” has made it a plain one.
const secretKeys = new WeakMap();
let picking = null;
let copied = null;

function noteIfSecret(field) {
  if (!secretKeys.has(field) && isSecret(field)) secretKeys.set(field, String(Math.random()));
}

function secretsIn(fields) {
  fields.forEach(noteIfSecret);
  const filled = fields.filter((field) => secretKeys.has(field) && typeof field.value === "string");
  return Object.fromEntries(filled.map((field) => [secretKeys.get(field), field.value.toWellFormed()]));
}

function selectedText() {
  const field = focusedElement();
  if (field?.type === "password") return "";
  const isField = field && matches(field, TEXT_FIELD) && field.selectionStart !== null;
  return isField ? field.value.slice(field.selectionStart, field.selectionEnd) : getSelection().toString();
}

function noteSelection(event) {
  if (!event.isTrusted) return;
  copied = selectedText();
  // Added only now, it runs after all the page's own listeners, which may copy something else.
  addEventListener(event.type, noteClipboard, { once: true });
}

function noteClipboard(event) {
  if (event.isTrusted && event.defaultPrevented) copied = event.clipboardData.getData("text/plain");
}

function openPicker() {
  const OPEN = "select:open, input:open";
  if (!CSS.supports("selector(:open)")) return null;
  const focused = focusedElement();
  const field = focused && matches(focused, OPEN) ? focused : (focused?.getRootNode() ?? document).querySelector(OPEN);
  // A list that the page has styled is drawn in the page.
  const isDrawn = field?.localName === "select" && getComputedStyle(field, "::picker(select)").appearance === "base-select";
  return isDrawn ? null : field;
}

function optionsIn(select) {
  const options = [];
  for (const option of select.options) {
    if (options.length < MOST_OPTIONS && styleOf(option).display !== "none") {
      const group = clip(tidy(option.closest("optgroup")?.label ?? ""), 200);
      options.push([String(option.index), clip(tidy(option.label), 200), group, !matches(option, ":disabled")]);
    }
  }
  return options;
}

function pickerState() {
  const field = openPicker();
  if (!field) return null;
  const box = asList(boxOf(field));
  if (field.localName === "select") {
    picking = { field, options: [...field.options] };
    return { kind: "select", box, value: String(field.selectedIndex), options: optionsIn(field) };
  }
  picking = { field };
  return { kind: field.type, box, value: field.value, least: field.min, most: field.max, options: [] };
}

// A field does not tell where its caret is, so the text before it is measured.
function caretInField(field) {
  const style = styleOf(field);
  const box = boxOf(field);
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  ruler.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const left = box.x + field.clientLeft + parseFloat(style.paddingLeft);
  const room = Math.max(1, field.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight));
  const widths = field.value.slice(0, field.selectionEnd ?? undefined).split("\n").map((line) => ruler.measureText(line).width);
  if (field.localName === "input") {
    return [left + Math.min(room, Math.max(0, widths[0] - field.scrollLeft)), box.y, 1, box.height];
  }
  const height = parseFloat(style.lineHeight) || parseFloat(style.fontSize) * 1.2;
  const row = widths.reduce((rows, width) => rows + 1 + Math.floor(width / room), -1);
  const down = field.clientTop + parseFloat(style.paddingTop) + row * height - field.scrollTop;
  return [left + (widths.at(-1) % room), box.y + Math.max(0, Math.min(down, box.height - height)), 1, height];
}

function caretBox(field) {
  if (field && matches(field, TEXT_FIELD)) return caretInField(field);
  if (!field?.isContentEditable) return null;
  const selection = getSelection();
  const last = selection.rangeCount ? [...selection.getRangeAt(0).getClientRects()].at(-1) : null;
  const box = boxOf(field);
  return last ? [last.right, last.y, 1, last.height] : [box.x, box.y, 1, Math.min(box.height, 20)];
}

function isOverText(x, y, element) {
  const range = document.createRange();
  return [...childNodesOf(element)].slice(0, 200).some((node) => {
    if (node.nodeType !== Node.TEXT_NODE) return false;
    range.selectNodeContents(node);
    return [...range.getClientRects()].some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
  });
}

api.cursorAt = (x, y) => {
  const element = elementAt(x, y);
  if (!element) return "default";
  const style = styleOf(element);
  // An image comes first, and the keyword to fall back on last.
  const cursor = style.cursor.split(",").at(-1).trim();
  if (cursor !== "auto") return cursor;
  return element.isContentEditable || (style.userSelect !== "none" && isOverText(x, y, element)) ? "text" : "default";
};

api.secretValues = () => secretsIn(queryDeep(document, "input"));

api.beforeUserInput = () => {
  for (const type of ["copy", "cut"]) addEventListener(type, noteSelection, true);
  copied = null;
  return secretsIn([...document.querySelectorAll("input"), focusedElement()].filter(Boolean));
};

api.afterUserInput = () => {
  const field = focusedElement();
  const state = {
    secrets: secretsIn(field ? [field] : []),
    isSecret: secretKeys.has(field),
    caret: caretBox(field),
    picker: pickerState(),
    copied: copied?.toWellFormed(),
  };
  copied = null;
  return state;
};

api.hasOpenPicker = () => Boolean(openPicker());

api.pickForUser = (value) => {
  const { field, options } = picking ?? {};
  picking = null;
  if (!field?.isConnected) return;
  const held = () => (options ? field.selectedIndex : field.value);
  const before = held();
  if (!options) field.value = value;
  else if (options[value]?.closest("select") === field) options[value].selected = true;
  if (held() === before) return;
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
};
