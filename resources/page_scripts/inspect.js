// What only DevTools can tell: closed shadow roots, listeners, and which frame an element holds.
// A pass hands out the nodes in question, and browser/inspection.py hands back what it learns of them.

const HOSTS = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const MOST_SUSPECTS = 300;

// Ids start at random, so that one from another document means nothing here.
let lastId = Math.floor(Math.random() * 2 ** 31) * 2 ** 21;
const ids = new WeakMap();
const identified = new Map();

function idOf(node) {
  if (!ids.has(node)) {
    ids.set(node, ++lastId);
    identified.set(lastId, new WeakRef(node));
  }
  return ids.get(node);
}

const probed = new WeakSet();
const listened = new WeakSet();
// DevTools keeps every object that it was given, so it is always given the same one.
const parcel = [];

class Suspects {
  likely = [];
  possible = [];
  frames = [];

  // A root can be attached at any time, so an element that looks like a host is asked about every time.
  consider(element, tag, hasUndrawnChild = false) {
    const isCustom = tag.includes("-");
    if ((!isCustom && !HOSTS.test(tag)) || shadowOf(element)) return;
    const { firstChild, firstElementChild } = plain(element);
    const isBlank = !firstElementChild && !/\S/.test(firstChild?.data ?? "");
    const isLikely = isCustom || hasUndrawnChild || (isBlank && rectOf(element).height > 0 && rectOf(element).width > 0);
    if (isLikely || (firstElementChild && !styleOf(firstElementChild).display)) this.likely.push(element);
    else if (!probed.has(element) && !/^(span|p)$/.test(tag)) this.possible.push(element);
  }

  parcel(text, others = []) {
    const [again, fresh] = [true, false].map((wanted) => this.likely.filter((element) => probed.has(element) === wanted));
    const hosts = [...fresh, ...this.possible, ...again].slice(0, MOST_SUSPECTS);
    for (const host of hosts) probed.add(host);
    const nodes = [...new Set([document, ...this.frames, ...hosts, ...others])];
    parcel.splice(0, parcel.length, text, JSON.stringify(nodes.map(idOf)), ...nodes);
    return parcel;
  }
}

api.adoptRoots = (...roots) => {
  for (const root of roots) closedRoots.set(root.host, root);
  return true;
};

// Gives whether the last view lacks one of them, and so must be made again.
api.adoptListeners = (...nodes) => {
  for (const node of nodes) listened.add(node);
  const elements = nodes.filter(
    (node) => typeOf(node) === Node.ELEMENT_NODE && /^(shape|image|text|undefined)$/.test(listedRoles.get(node)),
  );
  return elements.some(
    (element) => meets(rectOf(element), viewport()) && (matches(element, "ul, ol, table, tbody") || roleOf(element)),
  );
};

// What the listeners on the document look for, as one selector.
let delegated = "";

const SOUGHT = [
  [/\.(?:closest|matches|is)\(\s*(["'`])((?:(?!\1).){2,200})\1\s*\)/g, (selector) => selector],
  [/\.id\s*[!=]==?\s*(["'`])([\w-]+)\1/g, (id) => `#${id}`],
  [/\.(?:classList\.contains\(|className\s*[!=]==?)\s*(["'`])([\w-]+)\1/g, (name) => `.${name}`],
  [/[tT]arget\.(dataset)\.(\w+)/g, (name) => `[data-${name.replace(/[A-Z]/g, "-$&").toLowerCase()}]`],
];

// Takes their source texts, and selectors that are known. Gives whether the last view lacks something sought.
api.adoptDelegates = (sources, known) => {
  const selectors = SOUGHT.flatMap(([pattern, selectorOf]) =>
    sources.flatMap((source) => [...source.matchAll(pattern)].map((found) => selectorOf(found[2]))),
  );
  const usable = [...new Set([...selectors, ...known.split("\n")])].filter((one) => /[.#[]/.test(one) && CSS.supports(`selector(:not(${one}))`));
  delegated = usable.length ? `:is(${usable.slice(0, 100).join(", ")})` : "";
  const sought = delegated ? [...document.querySelectorAll(delegated)].slice(0, 500) : [];
  return sought.some((element) => !listedRoles.has(element) && meets(rectOf(element), viewport()) && roleOf(element));
};

api.adoptListenersById = (all) => api.adoptListeners(...all.map(api.element).filter(Boolean));

let hasGrown = true;
const growth = new MutationObserver(() => {
  hasGrown = true;
  growth.disconnect();
});

api.watchGrowth = () => {
  hasGrown = false;
  growth.observe(document, { childList: true, subtree: true });
};

api.element = (id) => identified.get(id)?.deref() ?? null;

// Runs another entry point with an element as the target.
api.at = (id, name, ...parameters) => {
  choose(api.element(id) ?? document.createElement("div"));
  return api[name](...parameters);
};

// The same, but null if the element has left the page.
api.on = async (id, ...call) => (plain(api.element(id) ?? {}).isConnected ? { value: await api.at(id, ...call) } : null);

// Where a frame's document is drawn, and at what scale.
function placeOfFrame(frame) {
  const [box, style] = [boxOf(frame), styleOf(frame)];
  const scale = box.width / (frame.offsetWidth || 1);
  const x = box.x + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  return [x, box.y + (frame.clientTop + parseFloat(style.paddingTop)) * scale, scale || 1];
}

api.placeOfFrame = () => placeOfFrame(target.element);

function frameParcel(element) {
  const suspects = new Suspects();
  if (element && isFrame(element)) suspects.frames.push(element);
  else if (element) suspects.consider(element, tagOf(element));
  return suspects.parcel(JSON.stringify(suspects.frames.map(idOf)));
}

api.focusedFrame = () => frameParcel(focusedElement());
api.frameAt = (x, y) => frameParcel([...ancestry(elementAt(x, y))].findLast(isFrame) ?? elementAt(x, y));

api.frames = () => {
  const suspects = new Suspects();
  suspects.frames = queryDeep(document, "iframe, frame").filter(
    (frame) => frame.ownerDocument === document && isVisible(frame),
  );
  return suspects.parcel(JSON.stringify(suspects.frames.map(idOf)));
};
