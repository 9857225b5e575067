// Fields: what they take, what they hold, and setting those that have no keys to press.

const PICKED = /^(date|time|datetime-local|month|week|color|range)$/;
const TYPED = /^(text|search|email|url|tel|password|number)$/;
const FIELDS = "input, textarea, select, [contenteditable]";
const OPTIONS = "[role=option], [role^=menuitem], [role=treeitem]";

let typedInto = null;
let offered = [];

function kindOf(element) {
  if (element.localName === "select") return "select";
  if (element.localName === "textarea") return "lines";
  if (element.localName !== "input") return element.isContentEditable ? "lines" : null;
  if (element.type === "file") return "file";
  return PICKED.test(element.type) ? "picked" : TYPED.test(element.type) ? "line" : null;
}

// The target, or the one field that it labels or wraps.
function fieldOf(element) {
  if (kindOf(element)) return element;
  if (element.control && kindOf(element.control)) return element.control;
  const inner = queryDeep(element, FIELDS).filter(kindOf);
  // Terminals and code editors take their keys in a field that cannot be seen, and uploaders hide theirs.
  const likeliest = [inner.filter(isVisible), inner.filter((field) => field.checkVisibility() || field.type === "file")];
  const fields = likeliest.find((found) => found.length);
  return fields?.length === 1 ? fields[0] : null;
}

function heldBy(field) {
  if (field.localName === "select") return [...field.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (/^(checkbox|radio)$/.test(field.type)) return field.checked ? "checked" : "unchecked";
  return (field.isContentEditable ? field.innerText.replace(/\n$/, "") : String(field.value ?? field.innerText)).toWellFormed();
}

// A number field holds its value with a point, whatever it shows.
function decimalMarkOf(field) {
  if (/^(number|range)$/.test(field.type)) return ".";
  const declared = [...ancestry(field)].map((element) => attributeOf(element, "lang")).find(Boolean) ?? "";
  const [language = navigator.language] = /^[a-z]{2,3}(?![a-z])(-[a-z]{2}$)?/i.exec(declared) ?? [];
  return (0.5).toLocaleString(language).includes(",") ? "," : ".";
}

function describe(field) {
  if (!field || !kindOf(field)) return null;
  return {
    kind: kindOf(field),
    type: field.type ?? "",
    name: nameOf(field),
    origin,
    held: heldBy(field),
    secret: isSecret(field),
    locked: isDisabled(field) ? "disabled" : (field.readOnly || field.ariaReadOnly === "true") ? "read-only" : "",
    multiple: Boolean(field.multiple),
    is_search: isSearchBox(field),
    is_one_character: field.maxLength === 1,
    decimal_mark: decimalMarkOf(field),
  };
}

api.field = () => describe(fieldOf(target.element));
api.focusedField = () => describe(focusedElement());
api.keepSecret = () => void secrets.add(focusedElement());
api.focusField = () => fieldOf(target.element)?.focus();

// Whether the focus is where a click on the target may be taken to have put it.
api.hasFocus = () => {
  const { element } = target;
  const [field, focus] = [fieldOf(element), focusedElement()];
  return Boolean(focus) && ((field && isInside(field, focus)) || focus !== watch?.focus || isInside(focus, element));
};

api.selectContent = () => {
  typedInto = focusedElement();
  if (typedInto.isContentEditable) getSelection().selectAllChildren(typedInto);
  else typedInto.select?.();
};

// A code may be spread over a row of boxes that pass the focus on.
api.typedValue = (text = "") => {
  const field = typedInto?.isConnected ? typedInto : focusedElement();
  if (!field || !kindOf(field)) return null;
  const squeezed = (words) => words.replace(/\s/g, "");
  const isDrawnByPage = text && !isVisible(field) && squeezed(target.element.innerText ?? "").includes(squeezed(text));
  if (isDrawnByPage) return { held: text, complaint: "" };
  const boxes = edited().filter((box) => box.isConnected && box.maxLength > 0);
  const held = boxes.length > 1 && boxes.includes(field) ? boxes.map(heldBy).join("") : heldBy(field);
  return { held, complaint: field.validationMessage ?? "" };
};

function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

const twoDigits = (number) => String(number).padStart(2, "0");

function asDate(text) {
  let [year, month, day] = text.match(/^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/)?.slice(1) ?? [];
  const short = text.match(/^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})$/);
  if (short) {
    // The order is the one in which the field shows a date, unless only the other can be meant.
    const parts = new Intl.DateTimeFormat(navigator.language).formatToParts().map((part) => part.type);
    const isDayFirst = short[1] > 12 || (short[3] <= 12 && (short[2] === "." || parts.indexOf("day") < parts.indexOf("month")));
    [year, month, day] = isDayFirst ? [short[4], short[3], short[1]] : [short[4], short[1], short[3]];
  } else if (!year && /[a-z]{3}/i.test(text) && /\d{4}/.test(text)) {
    const date = new Date(text.replace(/(\d)(st|nd|rd|th)\b/, "$1"));
    [year, month, day] = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
    // Date passes over a word that it does not know, and would read "Dezember 2031" as January.
    if (!year || !new RegExp(`\\b${date.toLocaleString("en", { month: "short" })}`, "i").test(text)) return "";
    if (day > 1 && !new RegExp(`\\b0?${day}(\\D|$)`).test(text)) return "";
  }
  return year ? `${year}-${twoDigits(month)}-${twoDigits(day)}` : "";
}

function asTime(text) {
  const [, hour, minute = "00", second = "", half] = text.match(/^(\d\d?)(?:[:.](\d\d))?(:\d\d)?\s*(?:([ap])\.?m\.?)?$/i) ?? [];
  if (!hour || (half && hour > 12)) return "";
  return `${twoDigits(half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour)}:${minute}${second}`;
}

function asColour(text) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.fillStyle = "transparent";
  pen.fillStyle = /^[\da-f]{6}$/i.test(text) ? `#${text}` : text;
  return pen.fillStyle.startsWith("#") ? pen.fillStyle : "";
}

function asValue(type, text) {
  if (type === "date") return asDate(text);
  if (type === "time") return asTime(text);
  if (type === "color") return asColour(text);
  if (type === "range") return text && Number.isFinite(Number(text)) ? String(Number(text)) : "";
  if (type === "month") return /^\d{4}-\d\d$/.test(text) ? text : asDate(text).slice(0, 7);
  if (type === "week") return text.toUpperCase();
  const [, date, time] = text.match(/^(.*?\d)(?:T|,? +)(\d\d?:\d\d.*)$/) ?? [];
  return date ? `${asDate(date)}T${asTime(time)}` : "";
}

// The value that the text stands for in this kind of field, or null if it stands for none.
api.pickedValue = (text) => {
  const { type } = fieldOf(target.element);
  const value = asValue(type, text.trim());
  if (type === "range" || type === "color") return value || null;
  const trial = Object.assign(document.createElement("input"), { type, value });
  return trial.value || (text.trim() ? null : "");
};

api.setValue = (value) => {
  typedInto = fieldOf(target.element);
  typedInto.focus();
  typedInto.value = value;
  announce(typedInto);
};

api.isListOpen = () => CSS.supports("selector(:open)") && matches(target.element, "select:open");
api.options = () => [...fieldOf(target.element).options].map((option) => ({ label: tidy(option.label), value: option.value, disabled: matches(option, ":disabled") || option.hidden }));

api.setOptions = (indexes) => {
  typedInto = fieldOf(target.element);
  typedInto.focus();
  if (typedInto.multiple) for (const option of typedInto.options) option.selected = indexes.includes(option.index);
  else typedInto.selectedIndex = indexes[0];
  announce(typedInto);
};

// The entries of a list that a script draws: those that say they are, or else the texts that the gesture brought up.
api.offered = () => {
  const box = target.element;
  const named = [box, ...box.querySelectorAll("[aria-controls], [aria-owns]")].flatMap((element) => `${element.getAttribute("aria-controls") ?? ""} ${element.getAttribute("aria-owns") ?? ""}`.split(/\s+/));
  const lists = named.map((id) => box.getRootNode().getElementById?.(id)).filter(Boolean);
  const fresh = [...new Set(touched())].filter((element) => element?.isConnected && element !== document.body && element !== document.documentElement);
  const within = (roots, selector) => [...new Set(roots.flatMap((root) => [...(matches(root, selector) ? [root] : []), ...queryDeep(root, selector)]))].filter(isVisible);
  const hasOwnText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const entries = (roots) => {
    const texts = within(roots, "*").filter((element) => hasOwnText(element) && !isInside(box, element));
    const rows = texts.map((element) => element.closest("li") ?? (isInline(styleOf(element)) && hasOwnText(parentOf(element)) ? parentOf(element) : element));
    return [...new Set(rows)].filter((row) => !isInside(box, row));
  };
  const ways = [() => within([...lists, box], OPTIONS), () => within(fresh, OPTIONS), () => entries(lists), () => entries(fresh)];
  offered = [];
  for (const way of ways) if (!offered.length) offered = way().slice(0, 2000);
  return offered.map((entry) => ({ label: clip(tidy(entry.innerText ?? "") || nameOf(entry), 200), value: entry.dataset?.value ?? "", disabled: isDisabled(entry) }));
};

// Where the middle of an entry lies from the corner of the target, once it is in view. Null if it is covered.
api.showOffered = (index) => {
  const entry = offered[index];
  entry.scrollIntoView({ block: "nearest", behavior: "instant" });
  const [box, from] = [boxOf(entry), boxOf(target.element)];
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  return isInside(elementAt(x, y), entry) ? [x - from.x, y - from.y] : null;
};

// What a drawn select shows as chosen. Its field may stand beside the choice, inside a common wrapper.
api.shownChoices = () => {
  const box = target.element;
  const isListed = (node) => offered.some((entry) => isInside(node, entry) && entry.checkVisibility());
  const texts = offered.filter((entry) => entry.isConnected && matches(entry, "[aria-selected=true], [aria-checked=true], .selected")).map((entry) => entry.textContent);
  const field = fieldOf(box);
  if (field) texts.push(heldBy(field));
  let wrapper = box;
  for (let level = 0; level < (field ? 3 : 0) && parentOf(wrapper)?.querySelectorAll(FIELDS).length <= 2 && parentOf(wrapper) !== document.body; level++) wrapper = parentOf(wrapper);
  const walker = document.createTreeWalker(wrapper, NodeFilter.SHOW_TEXT);
  let text = "";
  while (walker.nextNode() && text.length < 2000) {
    if (!isListed(walker.currentNode) && walker.currentNode.parentElement.checkVisibility()) text += walker.currentNode.data;
  }
  return box.isConnected ? [...texts, text].map(tidy) : null;
};

// Resolves to what a field holds if the page changes it soon, or as the focus leaves it. Else to null.
api.laterValue = (element) => {
  const field = fieldOf(element) ?? (/^(checkbox|radio)$/.test(element.type) ? element : null);
  if (!field) return null;
  let held = heldBy(field);
  const done = new AbortController();
  return new Promise((resolve) => {
    const end = (value) => (done.abort(), clearInterval(poll), resolve(value));
    const check = () => field.isConnected && heldBy(field) !== held && end(heldBy(field));
    const poll = setInterval(check, 100);
    const on = (type, listener, capture) => addEventListener(type, listener, { capture, signal: done.signal });
    setTimeout(() => clearInterval(poll), 5000);
    setTimeout(() => end(null), 120000);
    // After other input a change may be meant, as when a form is emptied once it is sent.
    // What one gesture did to the field has been told by the time that the next begins.
    for (const type of ["pointerdown", "keydown"]) on(type, () => (clearInterval(poll), (held = heldBy(field))), true);
    on("input", (event) => (event.composedPath()[0] === field ? end(null) : clearInterval(poll)), true);
    on("submit", () => end(null), true);
    on("focusout", (event) => event.composedPath()[0] === field && (check(), end(null)), false);
  });
};

api.fileInput = (element) => fieldOf(element);
api.tooltip = () => tidy(target.element.closest("[title]")?.title ?? "");

// What is in the search box of the form that the target sends, or null if it has none.
api.searchWords = () => {
  const { form } = target.element;
  return form ? ([...fieldsOf(form)].find(isSearchBox)?.value ?? null) : null;
};

// The start or the end of the text that was last found, as shares of the target's box. Null for any other target.
api.edgeOfMatch = (isEnd) => {
  const lines = listedRoles.get(target.element) === "text" && target.element === lastFound ? [...lastMatch.getClientRects()] : [];
  const [line, box] = [lines.filter((one) => one.width).at(isEnd ? -1 : 0), rectOf(target.element)];
  if (!line) return null;
  const x = isEnd === (styleOf(target.element).direction === "ltr") ? line.right - 1 : line.left + 1;
  return [(x - box.x) / box.width, (line.y + line.height / 2 - box.y) / box.height];
};

// Where a drag should take hold: a slider by its thumb, found text at its start, and anything else by its middle.
api.grip = () => {
  const slider = target.element;
  if (slider.type !== "range") return api.edgeOfMatch(false) ?? [0.5, 0.5];
  const [low, high, { width }] = [Number(slider.min || 0), Number(slider.max || 100), slider.getBoundingClientRect()];
  return [(8 + ((width - 16) * (slider.value - low)) / (high - low || 1)) / width, 0.5];
};

api.showTarget = () => target.element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });

api.sourceAddress = () => {
  const { element } = target;
  const link = element.closest("a[href]");
  const address = link?.href ?? element.currentSrc ?? element.querySelector("img")?.currentSrc;
  return typeof address === "string" && /^(https?|blob|data):/.test(address) ? address : null;
};

api.save = (address) => Object.assign(document.createElement("a"), { href: address, download: "" }).click();
