// Which elements can be acted on, and the state that each is in.

const ROLES =
  /^(link|button|checkbox|radio|switch|tab|menuitem\w*|option|combobox|textbox|searchbox|slider|spinbutton|treeitem)$/;
const GROUP_ROLES =
  /^(menu|menubar|tablist|tabpanel|listbox|tree|grid|table|dialog|alertdialog|region|main|group|radiogroup|toolbar)$/;
const INPUT_ROLES = new Map(
  Object.entries({
    submit: "button",
    button: "button",
    reset: "button",
    image: "button",
    file: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    search: "searchbox",
  }),
);
const TAG_ROLES = new Map([
  ["button", "button"],
  ["summary", "button"],
  ["textarea", "textbox"],
  ["canvas", "canvas"],
]);
const FIELDS = "input, select, textarea";
// The later ones are how common libraries mark what their listener on the document acts on.
const HANDLERS = `[onclick], [ondblclick], [onmousedown], [onmouseup], [onpointerdown], [oncontextmenu], [data-click],
  [data-action]:not([data-action*='->']), [data-action*='click->'], [data-toggle], [data-bs-toggle], [phx-click]`;
const MOST_OPTIONS = 300;
const LONGEST_VALUE = 2000;

// The roles that the last view gave out, and for a link in a tab or the like, the element that has its state.
const listedRoles = new WeakMap();
const holders = new WeakMap();

const isDisabled = (element) =>
  matches(element, ":disabled, [aria-disabled=true], [aria-disabled=true] *, [inert], [inert] *");
const isEditor = (element) =>
  plain(element).isContentEditable &&
  (element === document.body || !plain(parentElementOf(element) ?? document).isContentEditable);
// What is inside a link or a button is a part of it, whatever cursor or listener it has.
const isSealed = (element) => matches(element, "a[href], button, summary, [role=button], [role=link]");

function declaredRole(element) {
  const [tag, role] = [tagOf(element), attributeOf(element, "role")];
  if (tag === "form") return null;
  if (role && ROLES.test(role)) return role;
  if (tag === "a" && element.hasAttribute("href")) return "link";
  if (tag === "input") return isSearchBox(element) ? "searchbox" : (INPUT_ROLES.get(element.type) ?? "textbox");
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  return TAG_ROLES.get(tag) ?? (isEditor(element) ? "textbox" : null);
}

// The signs that scripts act on an element that does not say so.
function impliedRole(element, style) {
  const tag = tagOf(element);
  if (/^(html|body|form|ul|ol|table|tbody|iframe)$/.test(tag) || (tag === "label" && element.control)) return null;
  const [parent, cursor] = [parentOf(element), style.cursor];
  const hasCursor = /pointer|move|grab|resize/.test(cursor) && styleOf(parent ?? element).cursor !== cursor;
  const isHeard =
    listened.has(element) ||
    (element.hasAttributes() && matches(element, delegated ? `${HANDLERS}, ${delegated}` : HANDLERS)) ||
    isRowOfHeardList(tag, parent);
  const isMovable =
    attributeOf(element, "draggable") === "true" || (style.touchAction === "none" && !(element instanceof SVGElement));
  if (!hasCursor && !isHeard && !isMovable && !(parseInt(attributeOf(element, "tabindex")) >= 0)) return null;
  if (GROUP_ROLES.test(attributeOf(element, "role") ?? "") || plain(element).isContentEditable) return null;
  if (!hasCursor && attributeOf(element, "draggable") !== "true" && isRegion(element, isHeard || isMovable)) return null;
  // The edges of a window that can be resized would be eight controls with nothing to tell them apart.
  if (/resize/.test(cursor) && /resiz/.test(hintOf(element)) && Math.min(rectOf(element).width, rectOf(element).height) < 10)
    return null;
  const words = hintOf(element);
  if (/slider|range/.test(words) && /\b(handle|thumb|knob)\b/.test(words)) return "slider";
  return isMovable || (hasCursor && cursor !== "pointer") || /\bdraggable\b/.test(words) ? "draggable" : "clickable";
}

function isRowOfHeardList(tag, parent) {
  if (tag === "li") return listened.has(parent);
  if (tag === "div") return listened.has(parent) && parent !== document.body && isPlainList(parent);
  return tag === "tr" && (listened.has(parent) || listened.has(parentOf(parent)));
}

// Lines of one make, as in a menu. The lines of a card differ from each other.
function isPlainList(list) {
  const { firstElementChild: first, lastElementChild: last } = plain(list);
  if (first === last || typeOf(list) !== Node.ELEMENT_NODE || declaredRole(list) || isRegion(list, true)) return false;
  const make = (line) => `${tagOf(line)} ${plain(line).classList[0]} ${styleOf(line).font} ${plain(line).childElementCount}`;
  const lines = [plain(first).nextElementSibling, last];
  return plain(first).childElementCount <= 2 && lines.every((line) => make(line) === make(first));
}

// A listener on a large part of the page is there for the things in it, and a tab stop there is for scrolling.
function isRegion(element, isHeard) {
  const box = rectOf(element);
  if (box.height > 320 || (!isHeard && (box.height > 120 || tagOf(element) === "pre" || scrolls(element)))) return true;
  return Boolean(element.querySelector("input:not([type=checkbox], [type=radio], [type=hidden]), select, textarea, form"));
}

// A titled icon in a clickable row has the row's cursor, and often only the root's listener.
function isRowIcon(element, style) {
  if (style.cursor !== "pointer" || !matches(element, "[title], [aria-label]") || tagOf(element) === "form") return false;
  return rectOf(element).width <= 64 && !/\p{L}/u.test(tagOf(element) === "svg" ? "" : element.textContent);
}

function roleOf(element, style = styleOf(element)) {
  return declaredRole(element) ?? impliedRole(element, style) ?? (isRowIcon(element, style) ? "clickable" : null);
}

function isOtherControl(element, outer, style) {
  if (tagOf(element) === "label" && element.control) return true;
  return Boolean(isSealed(outer) ? declaredRole(element) : roleOf(element, style));
}

const canHide = (element) => matches(element, "input:is([type=checkbox], [type=radio], [type=file]), select");

// A styled checkbox hides its input, and its label is what a person sees and clicks.
function faceOf(element) {
  if (!canHide(element) || tagOf(element) === "select") return element;
  const [box, style] = [rectOf(element), styleOf(element)];
  const isDrawn = box.width > 4 && box.height > 4 && style.visibility === "visible" && box.right + scrollX > 0;
  return isDrawn && !isConcealed(element, style) ? element : ([...element.labels].find(isVisible) ?? element);
}

function flagOf(element, name) {
  const value = attributeOf(element, `aria-${name}`) ?? attributeOf(holders.get(element) ?? element, `aria-${name}`);
  return value === null ? null : value !== "false";
}

function checkedOf(element, role) {
  if (matches(element, "input:is([type=checkbox], [type=radio])")) return element.checked;
  return /checkbox|radio|switch/.test(role) ? Boolean(flagOf(element, "checked")) : flagOf(element, "pressed");
}

function valueOf(element, role) {
  const tag = tagOf(element);
  if (/checkbox|radio|switch/.test(role)) return checkedOf(element, role) ? "checked" : "unchecked";
  if (isSecret(element)) return (element.value ?? element.textContent) ? "••••" : "";
  if (tag === "select") return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (tag === "input" && element.type === "file") return [...element.files].map((file) => file.name).join(", ");
  if (!/textbox|searchbox|combobox|slider|spinbutton/.test(role)) return null;
  if (tag === "input" || tag === "textarea") return element.value;
  const declared = attributeOf(element, "aria-valuetext") ?? attributeOf(element, "aria-valuenow");
  return declared ?? (role === "slider" ? null : new Sight().textOf(element, LONGEST_VALUE));
}

function optionsOf(element) {
  const list = tagOf(element) === "select" ? element : tagOf(element) === "input" ? element.list : null;
  const options = Array.prototype.slice.call(list?.options ?? [], 0, MOST_OPTIONS).filter((option) => !option.hidden);
  return options.map((option) => clip(tidy(option.label || option.value), 100));
}

function groupOf(element) {
  const form = matches(element, `${FIELDS}, button`) && element.form;
  const group = form || plain(element).closest("form, dialog, [role=dialog], [role=alertdialog], [role=form]");
  return group ? idOf(group) : null;
}

// The fields of browser/view.py's Element, without those that have their default.
function describe(element, sight, role = listedRoles.get(element)) {
  const [tag, own] = [tagOf(element), plain(element)];
  const [name, isGuessed] = naming(element, sight, role);
  const value = valueOf(element, role);
  const fields = {
    value: value && clip(value.toWellFormed(), LONGEST_VALUE),
    url: tag === "a" ? webAddress(element) : null,
    checked: checkedOf(element, role),
    expanded:
      tag === "summary"
        ? Boolean(element.parentElement?.open)
        : (flagOf(element, "expanded") ?? (flagOf(element, "haspopup") ? false : null)),
    selected: flagOf(element, "selected") ?? flagOf(element, "current"),
    disabled: isDisabled(element) || null,
    readonly: own.readOnly === true || flagOf(element, "readonly") || null,
    focused: element === (sight.focused ??= focusedElement()) && element !== document.body ? true : null,
    secret: isSecret(element) || null,
    submits: (/^(input|button)$/.test(tag) && element.form && /^(submit|image)$/.test(element.type)) || null,
    options: /^(select|input)$/.test(tag) ? optionsOf(element) : null,
    context: contextOf(element, name, sight),
    form: groupOf(element),
  };
  const state = {
    id: idOf(element),
    role,
    name,
    isGuessed,
    kind: tag === "input" ? element.type : tag,
    hint: hintOf(element),
  };
  for (const key in fields) if (fields[key] !== null) state[key] = fields[key];
  return state;
}

api.describe = () => ({
  ...describe(target.element, new Sight()),
  origin,
  box: api.wholeBox(),
  covered: api.cover() !== null && !exposedBox(),
});
