// What a person can see: colours, sizes and clipping.

const SMALLEST_TEXT = 5;
const FAINTEST = 0.1;
// Of 255, in the channel where ink and background differ most.
const LEAST_CONTRAST = 16;
const PICTURES = /^(img|video|canvas|picture|iframe|object|embed|image)$/;
const SHAPES = /^(circle|ellipse|rect|polygon|polyline|path|line)$/;
const NOTHING_LEFT = /^inset\((50|100)%|^(circle|ellipse)\(0(px|%)|^polygon\((0(px|%),? ?)+\)/;

// What shows through this document, if it is in a frame. Null is a picture, and undefined the browser's own.
let canvasColour;
const takeBackdrop = (backdrop) => (canvasColour = window === top ? undefined : backdrop);

const colours = new Map([["none", [0, 0, 0, 0]]]);

// As red, green, blue and alpha. Colours of other spaces than sRGB are converted by painting them.
function colourOf(text) {
  if (!colours.has(text)) {
    let parts = /^rgba?\(/.test(text) ? text.match(/[\d.]+/g).map(Number) : null;
    if (!parts) {
      const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
      context.fillStyle = "transparent";
      context.fillStyle = text;
      context.fillRect(0, 0, 1, 1);
      parts = [...context.getImageData(0, 0, 1, 1).data].map((part, at) => (at === 3 ? part / 255 : part));
    }
    colours.set(text, [...parts, 1].slice(0, 4));
  }
  return colours.get(text);
}

const blend = (top, under) => [0, 1, 2].map((at) => top[at] * top[3] + under[at] * (1 - top[3]));
const contrast = (one, other) => Math.max(...[0, 1, 2].map((at) => Math.abs(one[at] - other[at])));
const isLegibleSize = (box) => box.height >= SMALLEST_TEXT - 1 && box.width >= 1;

function colourWord([red, green, blue]) {
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const range = most - least;
  if (range < 30) return most < 60 ? "black" : least > 225 ? "white" : "grey";
  const sixth =
    most === red ? (green - blue) / range : most === green ? 2 + (blue - red) / range : 4 + (red - green) / range;
  const hue = (sixth * 60 + 360) % 360;
  if (hue < 15 || hue >= 340) return least > 150 ? "pink" : most < 180 && least > 25 ? "brown" : "red";
  if (hue < 45) return most < 180 ? "brown" : "orange";
  if (hue < 70) return most < 170 ? "olive" : "yellow";
  if (hue < 165) return most > 230 && least < 60 ? "lime green" : "green";
  if (hue < 195) return most < 170 ? "teal" : "cyan";
  if (hue < 260) return "blue";
  return hue < 290 || most < 190 ? "purple" : hue < 315 && least < 100 ? "magenta" : "pink";
}

function opacityOf(element, style) {
  const filtered = style.filter === "none" ? 1 : Number(/opacity\(([\d.]+)/.exec(style.filter)?.[1] ?? 1);
  const opacity = Number(style.opacity) * filtered;
  const fadesInOnScroll = opacity === 0 && style.transitionDuration !== "0s" && boxOf(element).top >= innerHeight;
  return fadesInOnScroll ? 1 : opacity;
}

// Whether a person can see nothing of an element or of what is in it.
function isConcealed(element, style) {
  return remembered ? (style.isConcealed ??= judgeConcealed(element, style)) : judgeConcealed(element, style);
}

function judgeConcealed(element, style) {
  const { display, position } = style;
  if (
    display === "none" ||
    (display !== "inline" && style.contentVisibility === "hidden") ||
    opacityOf(element, style) < FAINTEST
  )
    return true;
  if (NOTHING_LEFT.test(style.clipPath)) return true;
  const clips = clipsContent(element, style);
  if (position === "static" && !clips) return false;
  if (/^rect\((\dpx,? ?){4}\)$/.test(style.clip)) return true;
  const box = rectOf(element);
  if (style.zIndex < 0 && isBehindAncestor(element, box)) return true;
  if (clips && (box.width <= 1 || box.height <= 1)) return true;
  const isFarAside = box.right + scrollX < 0 || parseFloat(style.left) > 4000;
  return (position !== "static" && box.width > 0 && isFarAside) || (position === "absolute" && parseFloat(style.top) < -999);
}

// A box at a negative level is painted before the backgrounds of its ancestors in the same stacking context.
function isBehindAncestor(element, box) {
  for (let one = parentOf(element); one && one !== documentOf(element).body; one = parentOf(one)) {
    const style = styleOf(one);
    const stacks =
      style.zIndex !== "auto" || style.transform !== "none" || style.opacity !== "1" || style.isolation !== "auto";
    if (stacks || /fixed|sticky/.test(style.position)) return false;
    if (colourOf(style.backgroundColor)[3] > 0.9) return holds(rectOf(one), ...middleOf(box));
  }
  return false;
}

function clipsContent(element, style) {
  if (/^(inline|contents|table-row.*)$/.test(style.display) || style.overflow === "visible") return false;
  const owner = documentOf(element);
  return (
    element !== owner.documentElement && (element !== owner.body || styleOf(owner.documentElement).overflow !== "visible")
  );
}

// Where things can show: `own` for an element, `inner` for its content, and `loose` for absolute boxes in it,
// which only positioned ancestors clip. `limit` gives the area that a clipping element leaves.
function areasOf(element, style, outer, limit) {
  const { position } = style;
  if (position === "static" && !clipsContent(element, style) && outer.own === outer.inner) return outer;
  const isFixed = position === "fixed" && !plain(element).offsetParent;
  const own = isFixed ? outer.window : position === "absolute" ? outer.loose : outer.inner;
  const inner = clipsContent(element, style) ? limit(own, rectOf(element)) : own;
  return {
    own,
    inner,
    loose: position === "static" && style.transform === "none" ? outer.loose : inner,
    window: outer.window,
  };
}

function narrowed(area, box, across, down) {
  const [left, right] = across ? [Math.max(area.left, box.left), Math.min(area.right, box.right)] : [area.left, area.right];
  const [top, bottom] = down ? [Math.max(area.top, box.top), Math.min(area.bottom, box.bottom)] : [area.top, area.bottom];
  return left < right && top < bottom ? { left, top, right, bottom } : { left: NaN, top: NaN, right: NaN, bottom: NaN };
}

const shownAreas = (element, style, outer) =>
  areasOf(element, style, outer, (area, box) =>
    narrowed(area, box, style.overflowX !== "visible", style.overflowY !== "visible"),
  );

// The same for all that scrolling can bring into view.
function reachableAreas(element, style, outer) {
  return areasOf(element, style, outer, (area, box) => {
    const inner = narrowed(area, box, style.overflowX !== "visible", style.overflowY !== "visible");
    if (/auto|scroll/.test(style.overflowX)) {
      inner.left -= roomIn(element, -1, ACROSS);
      inner.right += roomIn(element, 1, ACROSS);
    }
    if (/auto|scroll/.test(style.overflowY)) {
      inner.top -= roomIn(element, -1);
      inner.bottom += roomIn(element, 1);
    }
    return inner;
  });
}

function pageAreas(owner) {
  const { innerWidth: right, innerHeight: bottom, scrollY: above } = owner.defaultView;
  const root = owner.scrollingElement ?? owner.documentElement;
  const page = { left: -roomIn(root, -1, ACROSS), top: -above, right: right + roomIn(root, 1, ACROSS), bottom: Infinity };
  return { own: page, inner: page, loose: page, window: { left: 0, top: 0, right, bottom } };
}

// The judgements of one pass over a page, each made once.
class Sight {
  paints = new Map();
  shown = new Map();
  texts = new Map();
  range = document.createRange();

  boxOfText(node, start = 0, end = node.length) {
    this.range.setStart(node, start);
    this.range.setEnd(node, end);
    return this.range.getBoundingClientRect();
  }

  // The colour behind an element's content, null if that is a picture, and the element that it comes from.
  paintOf(element, style) {
    let paint = this.paints.get(element);
    if (paint) return paint;
    style ??= styleOf(element);
    const parent = parentOf(element);
    paint = parent ? this.paintOf(parent) : { opacity: 1, backdrop: pageColour(style), source: element };
    const [colour, opacity] = [colourOf(style.backgroundColor), opacityOf(element, style)];
    if (opacity < 1) paint = { ...paint, opacity: paint.opacity * opacity };
    if (style.backgroundClip === "text") paint = { ...paint, backdrop: null, isInk: true };
    else if (style.backgroundImage !== "none") paint = { ...paint, backdrop: null };
    else if (colour[3] === 1) paint = { ...paint, backdrop: colour, source: element };
    else if (colour[3] && paint.backdrop) paint = { ...paint, backdrop: blend(colour, paint.backdrop) };
    this.paints.set(element, paint);
    return paint;
  }

  showsText(element, style) {
    if (!this.shown.has(element)) this.shown.set(element, this.judgeText(element, style ?? styleOf(element)));
    return this.shown.get(element);
  }

  judgeText(element, style) {
    if (style.visibility !== "visible" || !(parseFloat(style.fontSize) >= SMALLEST_TEXT)) return false;
    if (parseFloat(style.textIndent) < -300) return false;
    const paint = this.paintOf(element, style);
    if (paint.isInk) return paint.opacity >= FAINTEST;
    const standsOut = (text) => {
      const ink = colourOf(text);
      const strength = ink[3] * paint.opacity;
      if (strength < FAINTEST) return false;
      if (!paint.backdrop || contrast(ink, paint.backdrop) * strength >= LEAST_CONTRAST) return true;
      return hasOtherBackdrop(element, paint.source, ink);
    };
    if (element instanceof SVGElement)
      return [style.fill, style.stroke].some((ink) => ink.startsWith("url") || standsOut(ink));
    if (standsOut(style.webkitTextFillColor)) return true;
    const outline = parseFloat(style.webkitTextStrokeWidth) ? [style.webkitTextStrokeColor] : [];
    return [...outline, ...(style.textShadow.match(/\w+\([^)]*\)/g) ?? [])].some(standsOut);
  }

  // The start of an element's visible text, without that of the descendants that `skips` accepts.
  textOf(element, length, skips = null) {
    let [text, steps] = ["", 300];
    const gather = (parent, style) => {
      for (const child of isFrame(parent) ? [] : childrenOf(parent)) {
        if (text.length > length || --steps < 0) return;
        if (typeOf(child) === Node.TEXT_NODE) {
          if (!/\S/.test(child.data)) text += text.endsWith(" ") ? "" : " ";
          else if (this.showsText(parent, style)) text += spaced(child.data.slice(0, length * 20));
        } else if (typeOf(child) === Node.ELEMENT_NODE && !isCutOff(child, parent, style)) enter(child);
      }
    };
    const enter = (child) => {
      const tag = tagOf(child);
      if (UNSHOWN.has(tag) || /^(select|textarea|title|desc|defs|canvas|video)$/.test(tag)) return;
      const style = styleOf(child);
      if (!style.display || isConcealed(child, style)) return;
      const isSkipped = skips?.(child, style);
      // The links of a menu are often kept apart by their margins alone.
      const runsOn = style.display === "inline" && tag !== "br" && !(tag === "a" && plain(child).previousSibling?.localName === "a");
      const gap = (runsOn && !isSkipped) || text.endsWith(" ") ? "" : " ";
      text += gap;
      if (!isSkipped) gather(child, style);
      if (style.display !== "inline" && !text.endsWith(" ")) text += " ";
    };
    gather(element, styleOf(element));
    return tidy(text);
  }
}

function isCutOff(child, parent, style) {
  if (!clipsContent(parent, style) || /auto|scroll/.test(style.overflow)) return false;
  const box = rectOf(child);
  return box.height > 0 && !meets(box, rectOf(parent)) && styleOf(child).position === "static";
}

function pageColour(rootStyle) {
  if (canvasColour !== undefined) return canvasColour;
  const scheme = `${rootStyle.colorScheme} ${document.head?.querySelector("meta[name=color-scheme]")?.content}`;
  const isDark =
    scheme.includes("dark") && (!scheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return isDark ? [18, 18, 18] : [255, 255, 255];
}

// Light text on a light page is often drawn over a picture or a box that is not its ancestor.
function hasOtherBackdrop(element, source, ink) {
  const [x, y] = middleOf(rectOf(element));
  const line = new Set(ancestry(element));
  const differs = (colour) => colour[3] > 0.2 && contrast(colour, ink) >= LEAST_CONTRAST;
  const paints = (style) => style.backgroundImage !== "none" || differs(colourOf(style.backgroundColor));
  const hasLayer = (one) =>
    ["::before", "::after"]
      .map((part) => getComputedStyle(one, part))
      .some((style) => style.content !== "none" && paints(style));
  let steps = 1500;
  const search = (one) => {
    if (--steps < 0) return false;
    const box = rectOf(one);
    const isHere = holds(box, x, y);
    if (!line.has(one) && !isHere && box.height) return false;
    const style = styleOf(one);
    if (style.display === "none") return false;
    if (isHere && style.visibility === "visible") {
      if (hasLayer(one) || style.mixBlendMode !== "normal") return true;
      const isPainted =
        PICTURES.test(tagOf(one)) || paints(style) || (SHAPES.test(tagOf(one)) && differs(colourOf(style.fill)));
      if (isPainted && !line.has(one)) return true;
    }
    return one !== element && [...childrenOf(one)].some((child) => typeOf(child) === Node.ELEMENT_NODE && search(child));
  };
  return search(source);
}
