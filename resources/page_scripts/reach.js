// Reaching a target with the wheel and the pointer. These functions plan and check; the input comes from outside.

let target = null;
let turning = null;

function choose(element, range = null) {
  target = { element, range };
}

const rootScroller = () => document.scrollingElement ?? document.documentElement;

function scrolls(element) {
  if (element.scrollHeight <= element.clientHeight + 1) return false;
  const owner = element.ownerDocument;
  if (element === owner.scrollingElement) return true;
  // The body's overflow belongs to the window, unless the root element has one of its own.
  if (element === owner.body && styleOf(owner.documentElement).overflowY === "visible") return false;
  return element !== owner.documentElement && /auto|scroll/.test(styleOf(element).overflowY);
}

function scrollersAround(element) {
  const found = [];
  for (const ancestor of ancestry(element)) {
    if (scrolls(ancestor)) found.push(ancestor);
    if (styleOf(ancestor).position === "fixed") break;
  }
  return found;
}

function areaOf(scroller) {
  const owner = scroller.ownerDocument;
  if (scroller !== owner.scrollingElement && scroller !== owner.documentElement) return boxOf(scroller);
  return owner === document ? viewport() : boxOf(owner.defaultView.frameElement);
}

function roomIn(scroller, direction) {
  return direction < 0 ? scroller.scrollTop : Math.max(0, scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop);
}

// The window, or the panel that scrolls in its place.
function mainScroller() {
  if (scrolls(rootScroller())) return rootScroller();
  return scrollersAround(elementAt(innerWidth * 0.6, innerHeight * 0.5)).at(-1) ?? rootScroller();
}

// A turn of the wheel, with the spot to move to first if the wheel would move something else where it is.
function planTurn(scroller, distance, pointer) {
  distance = Math.sign(distance) * Math.min(Math.abs(distance), roomIn(scroller, distance));
  const area = overlap(areaOf(scroller), viewport());
  if (Math.abs(distance) < 2 || !area) return null;
  const works = ([x, y]) => {
    const element = elementAt(x, y);
    if (!element || isFrame(element)) return false;
    return (scrollersAround(element)[0] ?? rootScroller()) === scroller;
  };
  turning = { scroller, from: scroller.scrollTop };
  if (works(pointer)) return { distance, over: null };
  const spots = [0.5, 0.8, 0.2, 0.96, 0.02].map((across) => [area.x + area.width * across, area.y + area.height / 2]);
  const [x, y] = spots.find(works) ?? spots[0];
  return { distance, over: [x - 6, y - 6, 12, 12] };
}

api.wayBy = (distance, pointer) => planTurn(mainScroller(), distance, pointer);
api.wayByScreens = (screens, pointer) => api.wayBy(Math.round(screens * areaOf(mainScroller()).height), pointer);
api.travelled = () => (turning ? turning.scroller.scrollTop - turning.from : 0);

// A link that wraps has one box a line.
function targetBoxes() {
  const rects = target.range ? [target.range.getBoundingClientRect()] : [...target.element.getClientRects()];
  if (!target.range && target.element.firstElementChild) rects.push(target.element.firstElementChild.getBoundingClientRect());
  return rects.filter((rect) => rect.width && rect.height).map((rect) => onScreen(rect, target.element.ownerDocument));
}

api.isOnTarget = ([x, y]) => Boolean(target) && isInside(elementAt(x, y), target.element);

function exposedBox() {
  const boxes = targetBoxes().map((box) => overlap(box, viewport()));
  return boxes.find((box) => box && api.isOnTarget([box.x + box.width / 2, box.y + box.height / 2]));
}

api.wayToTarget = (pointer) => {
  let [box] = target?.element.isConnected ? targetBoxes() : [];
  if (!box || (!target.range && exposedBox())) return null;
  // Outermost first, since the wheel can only reach a panel that is on screen.
  const scrollers = scrollersAround(parentOf(target.element)).reverse();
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

api.targetBox = () => {
  if (!target?.element.isConnected) return null;
  // For pages that swallow the wheel, and targets that lie to one side.
  if (!targetBoxes().some((box) => overlap(box, viewport())) || (!target.range && !exposedBox())) {
    target.element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  }
  const box = exposedBox();
  return box ? asList(box) : null;
};

api.chooseLink = (url) => {
  if (!URL.canParse(url)) return false;
  const wanted = new URL(url).href;
  const leadingTo = (test) => {
    const fits = (link) => webAddress(link) && test(link.href) && !link.hasAttribute("download") && isVisible(link);
    const plain = [...document.links].filter(fits);
    return plain.length ? plain : queryDeep(document, "a[href]").filter(fits);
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
