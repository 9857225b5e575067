// Watching what a gesture does to a document, and telling that from what the page does by itself.

const INPUTS = ["pointerdown", "mousedown", "mouseup", "click", "dblclick", "contextmenu", "keydown", "keyup", "drop", "input", "change"];
const NOTICED = [...INPUTS, "mouseover", "invalid", "copy", "cut", "scroll", "play", "pause"];
const LOOKS = /^(class|style|hidden|open|disabled|src|d|fill|stroke|transform|c?[xy]|aria-.*|data-(state|selected|active|checked))$/;
const MOST_RECORDS = 3000;
const SMALL_PAGE = 3000;
// Frameworks draw a little after the timer that asked for it.
const AFTERMATH = 15;
// An interval this short draws an animation.
const LONGEST_TICK = 100;
const LATEST_LEAVING = 3000;
// The browser tells of a new tab or a download a little after the script that asked for it.
const LEAVING_LAG = 300;

const hasElements = (count) => document.getElementsByTagName("*")[count] !== undefined;
const elementOf = (node) => (node.nodeType === Node.ELEMENT_NODE ? node : parentOf(node));
const habits = new WeakMap();
let observer = null;
let watch = null;
let lastInput = null;
let lastChange = 0;
// On a busy machine frameworks draw much later, but still before a message that is posted once the timer has run.
const marker = new MessageChannel();
let markersDue = 0;
marker.port1.onmessage = () => markersDue--;

function hashOf(text) {
  let hash = text.length;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

function observe(root) {
  observer ??= new MutationObserver(noteRecords);
  const all = { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true };
  observer.observe(root, all);
  for (const type of NOTICED) (root === document ? window : root).addEventListener(type, noteEvent, { capture: true, passive: true });
}

// An element that keeps changing long after any input does so by itself.
function noteHabit(element, now) {
  const habit = habits.get(element);
  if (!habit || now - habit.last > 6000) habits.set(element, { count: 1, last: now });
  else if (now - habit.last > 30) habits.set(element, { count: habit.count + 1, last: now });
}

function isRestless(element, now) {
  const habit = habits.get(element);
  return Boolean(habit) && habit.count >= 2 && now - habit.last < 6000;
}

// The elements whose text a record may have changed, each with the text that it has now.
function shownBy(record, element) {
  const added = [...record.addedNodes].slice(0, 20).filter((node) => node.nodeType === Node.ELEMENT_NODE);
  const isSmall = (one) => one.getElementsByTagName("*")[100] === undefined;
  return (added.length ? added : [element]).filter(isSmall).map((one) => [one, tidy(one.textContent)]);
}

function noteRecords(records) {
  if (!records.length) return;
  const now = performance.now();
  if (records.some((record) => record.type !== "attributes")) lastChange = now;
  const isIdle = !lastInput || now - lastInput.timeStamp > 1500;
  const isAnswer = Boolean(lastInput?.eventPhase);
  for (const record of records.slice(0, MOST_RECORDS)) {
    const element = elementOf(record.target);
    if (!element) continue;
    if (watch && watch.records.length < MOST_RECORDS) {
      let source = "gesture";
      if (watch.running === "page" || (!isAnswer && !watch.running && isRestless(element, now))) source = "page";
      else if (now < watch.doubtUntil || (markersDue > 0 && !isAnswer && !watch.running)) source = "doubtful";
      const moved = source === "gesture" ? [] : shownBy(record, element);
      watch.records.push({ record, element, source, moved });
      if (source === "gesture") watch.stirred = now;
    }
    if (isIdle) noteHabit(element, now);
  }
}

function noteTimer({ detail }) {
  const [what, id, delay, nature] = String(detail).split(" ");
  const now = performance.now();
  if (now - watch.asked > 20000 && what === "ran") dispatchEvent(new CustomEvent("timerwatch", { detail: false }));
  if (what === "set") {
    if (watch.running === "page" || now < watch.doubtUntil) return;
    watch.timers.set(id, now + Number(delay));
    if (nature === "repeats" && delay <= LONGEST_TICK) watch.tickers.add(id);
    if (nature === "leaves" && delay <= LATEST_LEAVING) watch.leavers.add(id);
  } else if (what === "clear") {
    for (const pending of [watch.timers, watch.tickers, watch.leavers]) pending.delete(id);
  } else {
    noteRecords(observer.takeRecords());
    const isOurs = watch.timers.has(id);
    if (what === "run") watch.doubtUntil = 0;
    else if (watch.running === "page" && id.startsWith("timer")) {
      watch.doubtUntil = now + AFTERMATH;
      markersDue++;
      marker.port2.postMessage(0);
    }
    if (isOurs) watch.timers.set(id, null);
    if (what === "ran" && watch.leavers.delete(id)) watch.left = now;
    watch.running = what === "ran" ? null : isOurs ? "gesture" : "page";
  }
}

// What changed before the gesture's first event is the page's own doing.
function beginInput() {
  watch.hasInput = true;
  noteRecords(observer.takeRecords());
  for (const entry of watch.records) {
    if (entry.source === "gesture") entry.moved = shownBy(entry.record, entry.element);
    entry.source = "page";
  }
}

function noteEvent(event) {
  const [element] = event.composedPath();
  if (INPUTS.includes(event.type) || event.type === "mouseover") {
    if (watch?.running === "page") return;
    if (watch && !watch.hasInput) beginInput();
    lastInput = event;
    if (watch) watch.doubtUntil = 0;
  }
  if (!watch) return;
  if (event.type === "invalid" && !watch.running) watch.invalid.add(element);
  else if (event.type === "input") watch.edited.add(element);
  else if (event.type === "copy" || event.type === "cut") watch.copied = selectedText() !== "";
  else if (event.type === "play" || event.type === "pause") watch.played = true;
  else if (event.type === "scroll" && lastInput?.timeStamp > watch.began) watch.scrolled.add(element);
  else if (event.type === "click" && element.type === "file") watch.chooser = true;
  else if (event.type === "mousedown" && element.localName === "canvas") watch.canvas ??= { element, was: drawingOf(element) };
}

function drawingOf(canvas) {
  try {
    return hashOf(canvas.toDataURL());
  } catch {
    // It holds another origin's picture.
    return 0;
  }
}

function selectedText() {
  const field = focusedElement();
  if (field && isSecret(field)) return field.selectionStart === field.selectionEnd ? "" : "••••";
  return typeof field?.selectionStart === "number" ? field.value.slice(field.selectionStart, field.selectionEnd) : String(getSelection() ?? "");
}

const takesKeys = (element) => kindOf(element) !== null || /slider|spinbutton|textbox/.test(listedRoles.get(element));
const caretOf = (field) => field?.selectionStart ?? (field?.isContentEditable ? getSelection().focusOffset : null);

// The same for two loads of the same content, even if a clock in it has moved on.
function fingerprint() {
  if (!document.body) return 0;
  if (hasElements(SMALL_PAGE)) return hashOf(document.title + document.body.textContent);
  const sources = [...document.querySelectorAll("img, iframe, frame, video")].map((element) => element.src);
  return hashOf(document.title + document.body.innerText.replace(/\d?\d:\d\d:\d\d/g, "") + sources);
}

api.fingerprint = fingerprint;
api.relay = (x, y, name, ...given) => api[name](...given);

api.watch = () => {
  if (observer) noteRecords(observer.takeRecords());
  const focus = focusedElement();
  for (const start of [target?.element, focus]) {
    for (const node of ancestry(start)) if (node.parentNode?.host) observe(node.parentNode);
  }
  observe(document);
  const began = performance.now();
  watch = {
    began, asked: began, stirred: 0, doubtUntil: 0, hasInput: false, running: null, records: [], timers: new Map(),
    tickers: new Set(), leavers: new Set(), left: -Infinity,
    invalid: new Set(), edited: new Set(), scrolled: new Set(), focus, caret: caretOf(focus), selected: selectedText(),
    animations: new Set(document.getAnimations()),
  };
  addEventListener("timerreport", noteTimer);
  dispatchEvent(new CustomEvent("timerwatch", { detail: true }));
  return { isTop: window === top, fingerprint: window === top ? fingerprint() : 0 };
};

// Whether the records add up to anything: content that is drawn again as it was does not.
function netChanges(entries) {
  const [balance, firsts] = [new Map(), new Map()];
  const count = (text, step) => balance.set(text, (balance.get(text) ?? 0) + step);
  const markupOf = (node) => (UNSHOWN.has(node.localName) || node.nodeType === Node.COMMENT_NODE ? "" : (node.outerHTML ?? node.data).trim());
  for (const { record, element } of entries) {
    if (!element.isConnected || !(element.checkVisibility() || record.type === "attributes")) continue;
    for (const node of record.addedNodes) count(markupOf(node), 1);
    for (const node of record.removedNodes) count(markupOf(node), -1);
    if (record.type === "childList" || (record.attributeName && !LOOKS.test(record.attributeName))) continue;
    if (!firsts.has(record.target)) firsts.set(record.target, new Map());
    const olds = firsts.get(record.target);
    if (!olds.has(record.attributeName)) olds.set(record.attributeName, record.oldValue);
  }
  balance.delete("");
  const net = { content: [...balance.values()].some(Boolean), style: false };
  // Many libraries mark whatever was pressed, which is no effect of the press.
  const plain = (value) => (value ?? "").replace(/\S*(focus|hover|ripple)\S*/gi, "").trim().replace(/\s+/g, " ");
  for (const [node, olds] of firsts) {
    for (const [name, old] of olds) {
      if (name === null) net.content ||= node.data !== old;
      else net.style ||= plain(node.getAttribute(name)) !== plain(old);
    }
  }
  return net;
}

// The texts of what moves by itself, so that they are not taken for the gesture's doing.
function restlessTexts(others, own) {
  const shown = others.flatMap(({ moved }) => moved);
  for (const animation of watch.animations) {
    const element = animation.playState === "running" && animation.effect?.target;
    if (element) shown.push([element, tidy(element.textContent)]);
  }
  const owned = new Set(own.map(({ element }) => element));
  const texts = shown.filter(([element, text]) => !owned.has(element) && text && text.length < 2000).map(([, text]) => text);
  return [...new Set(texts.reverse())].slice(0, 200);
}

// `fetched` says that data came in meanwhile, which may be what a doubtful change shows.
api.changes = (fetched) => {
  if (!watch) return null;
  noteRecords(observer.takeRecords());
  const now = (watch.asked = performance.now());
  const isOwn = ({ source }) => source === "gesture" || (fetched && source === "doubtful");
  const [own, others] = [watch.records.filter(isOwn), watch.records.filter((entry) => !isOwn(entry))];
  const ends = (animation) => animation.playState === "running" && animation.effect?.getComputedTiming().endTime <= 1000;
  const moves = (animation) => !/color|shadow|outline|background|border|fill|stroke/.test(animation.transitionProperty ?? "");
  const [focus, selected] = [focusedElement(), selectedText()];
  const dues = [...watch.timers.values()].filter((due) => due !== null);
  const net = netChanges(own);
  return {
    content: net.content || Boolean(watch.played) || Boolean(watch.canvas && drawingOf(watch.canvas.element) !== watch.canvas.was),
    style: net.style,
    scrolled: watch.scrolled.size > 0,
    restless: restlessTexts(others, own),
    is_lively: others.length > 0,
    may_leave: watch.leavers.size > 0 || now - watch.left < LEAVING_LAG,
    stirring: now - watch.stirred < 15 || watch.tickers.size > 0 || document.getAnimations().some((one) => !watch.animations.has(one) && ends(one) && moves(one)),
    next_timer: dues.length ? Math.max(0, Math.min(...dues) - now) / 1000 : null,
    focus: focus && focus !== document.body ? nameOf(focus) || focus.localName : null,
    focus_moved: focus !== watch.focus,
    focus_takes_input: Boolean(focus) && takesKeys(focus) && (focus !== watch.focus || (lastInput?.type === "click" && isInside(focus, lastInput.target) && lastInput.target.childElementCount < 20)),
    caret_moved: focus === watch.focus && caretOf(focus) !== watch.caret,
    selected: selected !== watch.selected ? selected.slice(0, 2000) : "",
    copied: Boolean(watch.copied),
    chooser: Boolean(watch.chooser),
    invalid: [...watch.invalid].filter((field) => field.validationMessage).slice(0, 3).map((field) => [nameOf(field), field.validationMessage]),
  };
};

// The elements that the gesture added or changed.
const touched = () => (watch?.records ?? []).filter(({ source }) => source !== "page").flatMap(({ record, element }) => (record.type === "childList" ? [...record.addedNodes].map(elementOf) : [element]));
const edited = () => [...(watch?.edited ?? [])];

api.showsWords = (words) => tidy(document.body?.innerText ?? "").toLowerCase().includes(words);

api.loading = (mostElements) => {
  const isSmall = !hasElements(SMALL_PAGE);
  const isScripted = isSmall && document.scripts.length > 0;
  if (isScripted && document.readyState !== "loading" && !observer) observe(document);
  const isEmpty = () => !document.body?.innerText.trim() && !document.querySelector("img, canvas, svg, iframe, frame, input");
  return {
    ready: document.readyState,
    title: pageTitle(),
    isScripted,
    isRunaway: document.readyState === "loading" && hasElements(mostElements),
    awaitsScripts: isScripted && !hasElements(200) && isEmpty(),
    changed: lastChange,
    isPdf: /^\s*%PDF-\d/.test((isSmall ? document.body?.textContent : document.body?.firstChild?.data)?.slice(0, 1024) ?? ""),
  };
};
