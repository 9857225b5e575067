// Tells the gate what the network cannot: where input went, and what kind of field a value came from.
// It runs in every frame before the page's scripts, in a world of its own, after common.js and search.js.

const unsent = [];
const passwords = new WeakSet();
const roots = new WeakSet();

// The binding reaches a new document a moment after this script does.
function flush(tries = 200) {
  if (typeof deepthinkWitness === "function") unsent.splice(0).forEach((text) => deepthinkWitness(text));
  else if (tries) setTimeout(flush, 10, tries - 1);
}

function tell(kind, facts = {}) {
  unsent.push(JSON.stringify({ kind, origin: self.origin, ...facts }));
  flush();
}

// A field stays a password when a "show" button makes it plain text.
function isPassword(field) {
  if (field.type === "password" || /(current|new)-password/.test(field.autocomplete)) passwords.add(field);
  return passwords.has(field);
}

function isPartOfSearch(element) {
  const form = element.form ?? Element.prototype.closest.call(element, "form");
  return isSearchBox(element) || (form instanceof HTMLFormElement && [...fieldsOf(form)].some(isSearchBox));
}

function listen(root, types, handler) {
  const handle = (event) => {
    const element = event.composedPath()[0];
    if (event.isTrusted && element instanceof Element) handler(element, event);
  };
  for (const type of types) root.addEventListener(type, handle, { capture: true, passive: true });
}

function noteValue(field, whole) {
  if (isPassword(field)) tell("password", { name: field.name, value: field.value, whole });
  else if (isSearchBox(field)) tell("search", { value: field.value });
}

// These events do not leave a shadow root, so each root that gets input needs listeners of its own.
function listenWithin(root) {
  if (roots.has(root)) return;
  roots.add(root);
  listen(root, ["change"], (field) => noteValue(field, true));
  listen(root, ["formdata"], (form, event) => {
    const fields = [...fieldsOf(form)];
    for (const field of fields) noteValue(field, true);
    const secret = fields.filter((field) => isPassword(field) || matches(field, SECRET)).map((field) => field.name);
    tell("form", { names: [...event.formData.keys()], secret });
  });
}

listenWithin(window);
listen(window, ["input"], (field) => noteValue(field, false));
listen(window, ["pointerdown", "keydown", "beforeinput"], (element, event) => {
  event.composedPath().filter((node) => node instanceof ShadowRoot).forEach(listenWithin);
  isPassword(element);
  tell("touch", { search: isPartOfSearch(element) });
});

if (window === top && self.origin !== "null") {
  try {
    const stored = localStorage.length > 0;
    if (stored) tell("storage", { stored });
    else indexedDB.databases().then((all) => tell("storage", { stored: all.length > 0 }), () => {});
  } catch {
    // The page is not allowed any storage.
  }
}
