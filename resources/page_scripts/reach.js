// Reaching a target with the wheel and the pointer. These functions plan and check; the input comes from outside.

let target = null;
let turning = null;

function choose(element, range = null) {
  target = { element, range };
}

const rootScroller = () => document.scrollingElement ?? document.documentElement;

const DOWN = { at: "scrollTop", whole: "scrollHeight", shown: "clientHeight", overflow: "overflowY", size: "height" };
const ACROSS = { at: "scrollLeft", whole: "scrollWidth", shown: "clientWidth", overflow: "overflowX", size: "width" };

function scrolls(element, axis = DOWN) {
  if (plain(element)[axis.whole] <= plain(element)[axis.shown] + 1) return false;
  const owner = documentOf(element);
  if (element === owner.scrollingElement) return true;
  // The body's overflow belongs to the window, unless the root element has one of its own.
  if (element === owner.body && styleOf(owner.documentElement).overflowY === "visible") return false;
  if (tagOf(element) === "select") return axis === DOWN && (element.multiple || element.size > 1);
  return element !== owner.documentElement && /auto|scroll/.test(styleOf(element)[axis.overflow]);
}

function scrollersAround(element, axis = DOWN) {
  const found = [];
  for (const ancestor of ancestry(element)) {
    if (scrolls(ancestor, axis)) found.push(ancestor);
    if (styleOf(ancestor).position === "fixed") break;
  }
  return found;
}

function areaOf(scroller) {
  const owner = documentOf(scroller);
  if (scroller !== owner.scrollingElement && scroller !== owner.documentElement) return boxOf(scroller);
  return owner === document ? viewport() : boxOf(owner.defaultView.frameElement);
}

function roomIn(scroller, direction, axis = DOWN) {
  const [at, range] = [plain(scroller)[axis.at], plain(scroller)[axis.whole] - plain(scroller)[axis.shown]];
  // Right-to-left pages and reversed lists count backwards from their far end.
  const style = styleOf(scroller);
  const backwards =
    at < 0 || (axis === ACROSS ? style.direction === "rtl" : style.flexDirection === "column-reverse" && !at);
  const before = backwards ? range + at : at;
  return Math.max(0, direction < 0 ? before : range - before);
}

// How many screens lie above, below, to the left and to the right.
function beyond(scroller) {
  const screens = (axis, direction) => {
    const room = scrolls(scroller, axis) ? roomIn(scroller, direction, axis) : 0;
    return room < 2 ? 0 : room / Math.max(1, areaOf(scroller)[axis.size]);
  };
  return [screens(DOWN, -1), screens(DOWN, 1), screens(ACROSS, -1), screens(ACROSS, 1)];
}

// The window, or the panel that scrolls in its place, as one in a dialog does.
function mainScroller(axis = DOWN) {
  const around = scrollersAround(elementAt(innerWidth * 0.55, innerHeight * 0.5), axis);
  return around.findLast((scroller) => documentOf(scroller) === document) ?? rootScroller();
}

// A turn of the wheel, with the spot to move to first if the wheel would move something else where it is.
function planTurn(scroller, distance, pointer, axis = DOWN) {
  distance = Math.sign(distance) * Math.min(Math.abs(distance), roomIn(scroller, distance, axis));
  const area = overlap(areaOf(scroller), viewport());
  if (Math.abs(distance) < 2 || !area) return null;
  const works = ([x, y]) => {
    const element = elementAt(x, y);
    if (!element || isFrame(element)) return false;
    return (scrollersAround(element, axis)[0] ?? rootScroller()) === scroller;
  };
  turning = { scroller, axis, from: plain(scroller)[axis.at] };
  if (works(pointer)) return { distance, over: null };
  const spots = [0.5, 0.1, 0.9].flatMap((down) =>
    [0.5, 0.8, 0.2, 0.96, 0.02].map((across) => [area.x + area.width * across, area.y + area.height * down]),
  );
  const [x, y] = spots.find(works) ?? spots[0];
  return { distance, over: [x - 3, y - 3, 6, 6] };
}

api.wayBy = (distance, pointer) => planTurn(mainScroller(), distance, pointer);
api.wayByScreens = (screens, pointer) => api.wayBy(Math.round(screens * areaOf(mainScroller()).height), pointer);
api.travelled = () => (turning ? plain(turning.scroller)[turning.axis.at] - turning.from : 0);

// The height of a bar that stays at one edge while the rest scrolls under it.
function barAt(area, y) {
  const stays = (element) => /fixed|sticky/.test(styleOf(element).position) && rectOf(element).height < area.height * 0.4;
  const bar = [...ancestry(elementAt(area.x + area.width / 2, y))].findLast(stays);
  return bar ? rectOf(bar).height : 0;
}

let scrolling = null;
// The length that a scroller had when it was left at its end, since more may come after the scroll has answered.
const lengthsAtEnd = new WeakMap();

// Chooses what to scroll: the page, or the panel that is or holds the target.
api.chooseScroller = (sideways, atTarget) => {
  const axis = sideways ? ACROSS : DOWN;
  const scroller = atTarget ? (scrollersAround(target.element, axis)[0] ?? rootScroller()) : mainScroller(axis);
  scrolling = { scroller, axis };
  const area = overlap(areaOf(scroller), viewport()) ?? areaOf(scroller);
  const [top, bottom] = sideways ? [0, 0] : [barAt(area, area.top + 2), barAt(area, area.bottom - 20)];
  const clear = [area.x, area.y + top, area.width, area.height - top - bottom];
  const kind = { isRoot: scroller === rootScroller(), isShown: meets(areaOf(scroller), viewport()) };
  const length = (!sideways && lengthsAtEnd.get(scroller)) || plain(scroller)[axis.whole];
  return { ...kind, clear, scrolls: scrolls(scroller, axis), hasScripts: document.scripts.length > 0, ...api.extent(), length };
};

api.wayInScroller = (distance, pointer) => planTurn(scrolling.scroller, distance, pointer, scrolling.axis);

api.extent = () => {
  const { scroller, axis } = scrolling;
  const [before, after] = [-1, 1].map((direction) => roomIn(scroller, direction, axis));
  const length = plain(scroller)[axis.whole];
  if (axis === DOWN) lengthsAtEnd.set(scroller, after < 2 ? length : 0);
  return { length, before, after, place: placeOfPage() };
};

const placeOfPage = () => `${idOf(document)} ${Math.round(scrollY)}`;

// A link that wraps has one box a line.
function targetBoxes() {
  const face = plain(faceOf(target.element));
  const rects = target.range ? [target.range.getBoundingClientRect()] : [...face.getClientRects()];
  if (!target.range && face.firstElementChild) rects.push(rectOf(face.firstElementChild));
  return rects.filter((rect) => rect.width && rect.height).map((rect) => onScreen(rect, face.ownerDocument));
}

// With `itself`, a point on another control inside the target does not count.
function hitsTarget(x, y, itself) {
  for (const element of ancestry(elementAt(x, y))) {
    if (element === target.element || (tagOf(element) === "label" && element.control === target.element)) return true;
    if (itself && isOtherControl(element, target.element)) return false;
  }
  return false;
}

api.isOnTarget = ([x, y]) => Boolean(target) && hitsTarget(x, y, false);

function spotsIn(box) {
  const shares = [0.5, 0.3, 0.7, 0.1, 0.9];
  const ends = [Math.min(0.5, 3 / box.height), Math.max(0.5, 1 - 3 / box.height)];
  return [...shares, ...ends].flatMap((down) =>
    shares.map((across) => [box.x + box.width * across, box.y + box.height * down]),
  );
}

// A part of the target where a click lands on it and on nothing else.
function exposedBox() {
  const boxes = targetBoxes()
    .slice(0, 8)
    .map((box) => overlap(box, viewport()))
    .filter(Boolean);
  const isFree = (box) =>
    [
      [0.5, 0.5],
      [0.2, 0.2],
      [0.8, 0.2],
      [0.2, 0.8],
      [0.8, 0.8],
    ].every(([across, down]) => hitsTarget(box.x + box.width * across, box.y + box.height * down, true));
  const hasControls = !target.range && plain(target.element).firstElementChild && !isSealed(target.element);
  const whole = !hasControls && boxes.find(isFree);
  if (whole) return whole;
  const spots = boxes.flatMap(spotsIn);
  const isClear = ([x, y]) => hitsTarget(x, y, true) && hitsTarget(x - 1, y - 1, true) && hitsTarget(x + 1, y + 1, true);
  const spot = spots.find(isClear) ?? spots.find(api.isOnTarget);
  return spot && new DOMRect(spot[0] - 0.5, spot[1] - 0.5, 1, 1);
}

api.wayToTarget = (pointer) => {
  const [box] = target && plain(target.element).isConnected ? targetBoxes() : [];
  if (!box || (!target.range && exposedBox())) return null;
  // Outermost first, since the wheel can only reach a panel that is on screen.
  const scrollers = scrollersAround(target.range ? target.element : parentOf(faceOf(target.element))).reverse();
  for (const [at, scroller] of scrollers.entries()) {
    const area = overlap(areaOf(scroller), viewport()) ?? areaOf(scroller);
    const panel = scrollers[at + 1] && areaOf(scrollers[at + 1]);
    const wanted = panel && !overlap(box, panel) ? panel : box;
    const margin = area.height * 0.15;
    const isWellInside = wanted.top >= area.top + margin && wanted.bottom <= area.bottom - margin;
    if (isWellInside || (wanted === panel && (overlap(panel, area)?.height ?? 0) > area.height / 2)) continue;
    const rest = Math.max(margin, (area.height - wanted.height) * 0.45);
    const turn = planTurn(scroller, Math.round(wanted.top - area.top - rest), pointer);
    if (turn) return turn;
  }
  return null;
};

// For pages that swallow the wheel, targets that lie to one side, and frames.
api.jumpToTarget = () => {
  plain(faceOf(target.element)).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const [box] = target.range ? targetBoxes() : [];
  if (box && !overlap(box, viewport()))
    scrollersAround(target.element)[0]?.scrollBy({ top: box.y - innerHeight / 2, behavior: "instant" });
};

api.targetBox = () => {
  if (!target || !plain(target.element).isConnected) return null;
  if (!targetBoxes().some((box) => overlap(box, viewport())) || (!target.range && !exposedBox())) api.jumpToTarget();
  const box = exposedBox();
  return box ? asList(box) : null;
};

const wholeBox = () => (target.element === rootScroller() ? viewport() : boxOf(faceOf(target.element)));
api.wholeBox = () => asList(target.range?.getBoundingClientRect() ?? wholeBox());
api.isHovered = () => matches(document.documentElement, ":root:hover");

// The corner of a round or wrapped thing lies outside it, and is not covered for that.
api.isAtTarget = ([x, y]) => {
  const hit = elementAt(x, y);
  return (
    Boolean(hit) &&
    (api.isOnTarget([x, y]) || (holds(wholeBox(), x, y) && isInside(target.element, hit) && Boolean(exposedBox())))
  );
};

// Where to put the pointer, or null if the target cannot be hit where it is now.
api.spot = (at) => {
  const box = at || target.element === rootScroller() ? wholeBox() : exposedBox();
  if (!at) return box ? asList(box) : null;
  const within = (start, size, share) => start + Math.min(Math.max(size * share, 1), size - 1);
  const point = [within(box.x, box.width, at[0]), within(box.y, box.height, at[1])];
  return api.isAtTarget(point) ? [...point, 0, 0] : null;
};

// What lies over the target, in words. Null if the target is not drawn at all, or lies off screen.
api.cover = (point) => {
  const box = targetBoxes()
    .map((one) => overlap(one, viewport()))
    .find(Boolean);
  const hit = box && elementAt(...(point ?? middleOf(box)));
  if (!hit || isInside(target.element, hit)) return null;
  const layers = [...ancestry(hit)].filter((element) => !isInside(target.element, element));
  const sight = new Sight();
  const words = layers
    .map((element) => sight.textOf(element, 60) || tidy(attributeOf(element, "aria-label") ?? ""))
    .find(Boolean);
  return words ? `“${clip(words, 60)}”` : isFrame(hit) ? "a frame" : "a layer with no text";
};

api.chooseLink = (url) => {
  if (!URL.canParse(url)) return false;
  const wanted = new URL(url).href;
  const leadingTo = (test) => {
    const fits = (link) => webAddress(link) && test(link.href) && !link.hasAttribute("download") && isVisible(link);
    const light = [...document.links].filter(fits);
    return light.length ? light : queryDeep(document, "a[href]").filter(fits);
  };
  let links = leadingTo((href) => href === wanted);
  if (!links.length && !wanted.includes("#")) links = leadingTo((href) => href.startsWith(`${wanted}#`));
  const distance = (link) => Math.abs(boxOf(link).y - innerHeight / 2);
  const nearest = links.slice(0, 200).sort((one, other) => distance(one) - distance(other));
  const link = nearest.find((link) => boxOf(link).right > 0);
  if (!link) return false;
  // The caller decides whether a tab opens, and a link in a frame is followed by the whole tab.
  if (link.target || link.ownerDocument !== document || document.querySelector("base[target]")) link.target = "_top";
  choose(link);
  return true;
};
