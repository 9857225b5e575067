// One frame's viewport as pieces of text and controls; browser/view.py makes the view of them.
// Subtrees that are off screen are skipped, so the page's size hardly matters.

const MOST_PIECES = 4000;
const MOST_CONTROLS = 600;
const MOST_SHAPES = 30;
const UNENTERED = /^(video|audio|object|select|textarea|input|img|canvas|defs|title|desc|symbol|mask|clipPath|pattern)$/;
// These only point at a place. Their text is not their name.
const PLACES = /^(panel|text)$/;

class Viewer {
  pieces = [];
  layers = [];
  controls = 0;
  line = 0;
  prefix = "";
  seen = new Set();
  sight = new Sight();
  suspects = new Suspects();

  constructor(area) {
    this.area = area;
    this.main = window === top ? mainScroller() : null;
    const areas = { own: area, inner: area, loose: area, window: area };
    const place = { areas, depth: 0, pinned: false, flat: false, sealed: false, label: null, owner: null };
    if (window !== top && beyond(rootScroller()).some(Boolean))
      this.addControl(rootScroller(), "panel", overlap(area, area), place);
    this.visit(document.body ?? document.documentElement, place);
    for (const stray of this.strays()) this.visit(stray, place);
  }

  // What is on screen although its parent is not, such as a menu or a dialog.
  *strays() {
    const { left, top, right, bottom } = this.area;
    yield* nearTheRoot().filter((element) => !this.seen.has(element) && floats(element) && isVisible(element));
    const spots = [
      [0.5, 0.5],
      [0.5, 0.03],
      [0.08, 0.3],
      [0.92, 0.3],
      [0.3, 0.7],
      [0.7, 0.7],
      [0.08, 0.94],
      [0.5, 0.97],
      [0.94, 0.94],
    ];
    const hits = spots.map(([across, down]) => elementAt(left + (right - left) * across, top + (bottom - top) * down));
    for (const hit of [...hits, focusedElement()]) {
      if (!hit || this.seen.has(hit)) continue;
      const line = [...ancestry(hit)].filter((element) => documentOf(element) === document);
      const stray = line.findLast(
        (one) => !this.seen.has(one) && /fixed|absolute|sticky/.test(styleOf(one).position) && meets(rectOf(one), this.area),
      );
      if (
        stray &&
        stray !== document.documentElement &&
        [...ancestry(stray)].every((one) => opacityOf(one, styleOf(one)) >= FAINTEST)
      )
        yield stray;
    }
  }

  // Returns whether the element lies wholly below the screen.
  visit(element, outer) {
    const tag = tagOf(element);
    if (UNSHOWN.has(tag) || this.seen.has(element) || outer.depth > 400) return false;
    const box = rectOf(element);
    const isOffScreen = box.width && box.height && !meets(box, this.area);
    if (isOffScreen && !outer.hasOverhang && !this.spills(element, box)) return box.top >= this.area.bottom;
    const style = styleOf(element);
    if (!style.display || (isConcealed(element, style) && !this.isClearControl(element, style, box))) return false;
    this.seen.add(element);
    this.suspects.consider(element, tag);
    const place = this.placeIn(element, tag, style, box, outer);
    const [isBlock, first] = [!isInline(style) || tag === "text", this.pieces.length];
    const isCell = style.display === "table-cell";
    const edge = () => (isBlock && !outer.flat ? this.line++ : style.display !== "inline" && (this.prefix ||= " "));
    const shown = style.visibility === "visible" ? overlap(box, place.areas.own) : null;
    edge();
    if (tag === "br") outer.flat ? (this.prefix ||= " ") : this.line++;
    if (/^h[1-6]$/.test(tag)) this.prefix = "# ";
    if (isCell && outer.flat && shown && plain(element).previousElementSibling)
      this.add({ text: " | ", element, box: shown }, outer);
    if (isFrame(element)) this.addFrame(element, shown, place);
    else this.visitContent(element, tag, style, shown, place, outer);
    if (shown && (style.display !== "inline" || style.position !== "static" || PICTURES.test(tag))) {
      this.layers.push({ element, style, box: bounds(shown), first, last: this.pieces.length });
    }
    if (this.prefix === "# " && /^h[1-6]$/.test(tag)) this.prefix = "";
    edge();
    return false;
  }

  spills(element, box) {
    if (box.top >= this.area.bottom) return false;
    const { scrollHeight, scrollWidth } = plain(element);
    return (
      box.top + scrollHeight > this.area.top &&
      box.left + scrollWidth > this.area.left &&
      styleOf(element).overflowY === "visible"
    );
  }

  // A transparent input is often laid over a drawing of one.
  isClearControl(element, style, box) {
    return canHide(element) && Number(style.opacity) < FAINTEST && box.width > 4 && faceOf(element) === element;
  }

  placeIn(element, tag, style, box, outer) {
    const place = { ...outer, depth: outer.depth + 1, areas: shownAreas(element, style, outer.areas) };
    place.box = style.display === "inline" && box.width > 0 ? box : null;
    place.pinned ||= /fixed|sticky/.test(style.position) && !(this.main && isInside(this.main, element));
    place.hasOverhang ||= box.top < this.area.top && hasOverhang(element, style);
    // A tall row is a page's layout, and no line of data.
    if (style.display === "table-row") place.flat = box.height < 160;
    if (tag === "label" && element.control) place.label = element.control;
    return place;
  }

  visitContent(element, tag, style, shown, place, outer) {
    const stoodFor = tag === "label" && element.control && faceOf(element.control) === element ? element.control : null;
    const role = stoodFor ? declaredRole(stoodFor) : this.roleIn(element, tag, style, shown, outer);
    const isDrawn = shown && shown.width > 1 && shown.height > 1 && (!canHide(element) || faceOf(element) === element);
    const control = role && isDrawn ? this.addControl(stoodFor ?? element, role, shown, place) : null;
    if (UNENTERED.test(tag) || (role === "textbox" && control)) return;
    const first = this.pieces.length;
    if (control && !stoodFor && !PLACES.test(role)) {
      place.owner = control;
      place.sealed ||= isSealed(element);
    }
    if (tag === "svg")
      place.isDrawing = shown?.width > 48 && shown.height > 48 && element.querySelectorAll("*").length <= MOST_SHAPES * 2;
    this.visitChildren(element, style, place);
    if (place.owner === control && control) this.mergeWrapper(control, this.pieces.slice(first));
  }

  roleIn(element, tag, style, shown, outer) {
    if (!shown) return null;
    const role = outer.sealed || outer.label ? declaredRole(element) : roleOf(element, style);
    if (role && !(role === "clickable" && tag === "svg" && shown.width > 64)) return role;
    if (clipsContent(element, style) && element !== this.main && element !== rootScroller() && beyond(element).some(Boolean))
      return "panel";
    if (outer.owner || outer.label) return null;
    if (element === lastFound) return "text";
    if (outer.isDrawing && SHAPES.test(tag)) return "shape";
    const isPicture = tag === "img" || tag === "svg" || attributeOf(element, "role") === "img";
    return isPicture &&
      shown.width > 8 &&
      (matches(element, "[alt]:not([alt='']), [aria-label]") || (tag === "svg" && element.querySelector(":scope > title")))
      ? "image"
      : null;
  }

  // A container with no words of its own is only the edge of the controls in it.
  mergeWrapper(control, pieces) {
    const [inner, ...others] = pieces.filter((piece) => piece.role && !piece.isDropped && !PLACES.test(piece.role));
    if (!inner) return;
    const isDeclared = Boolean(declaredRole(control.element));
    // One that holds many, and does not look clickable, only listens on their behalf.
    const isWidget = others.length >= 6 && !isDeclared && styleOf(control.element).cursor !== "pointer";
    if (!isWidget && hasWords(ownText(control.element, this.sight))) return;
    if (isSealed(control.element) && inner.box.width * inner.box.height * 2 < control.box.width * control.box.height) return;
    if (control.role === "draggable" && inner.role !== "draggable") return;
    control.isDropped = true;
    for (const piece of pieces) if (piece.owner === control) piece.owner = null;
    if (!isDeclared) return;
    holders.set(inner.element, control.element);
    if (/link|clickable/.test(inner.role)) inner.role = control.role;
  }

  visitChildren(element, style, place) {
    const children = childrenOf(element);
    const inOrder =
      children.length > 60 && style.columnCount === "auto" && style.columnWidth === "auto" && this.runsDown(element, style);
    let below = 0;
    for (
      let at = inOrder ? firstOnScreen(children, this.area) : 0;
      at < children.length && this.pieces.length < MOST_PIECES;
      at++
    ) {
      const [child, type] = [children[at], typeOf(children[at])];
      if (type === Node.TEXT_NODE) this.addText(child, element, style, place);
      else if (type === Node.ELEMENT_NODE) below = this.visit(child, place) ? below + 1 : 0;
      if (inOrder && below > 10) break;
    }
  }

  runsDown(element, style) {
    const isPlaced = plain(element).firstElementChild && styleOf(plain(element).firstElementChild).position === "absolute";
    return !style.flexDirection.endsWith("reverse") && !isPlaced && !(element instanceof SVGElement);
  }

  add(piece, place) {
    this.pieces.push(Object.assign(piece, { line: this.line, prefix: this.prefix, pinned: place.pinned }));
    this.prefix = "";
    return piece;
  }

  addControl(element, role, box, place) {
    return ++this.controls > MOST_CONTROLS ? null : this.add({ element, role, box }, place);
  }

  addFrame(element, box, place) {
    if (!box || box.width <= 8 || box.height <= 8) return;
    this.suspects.frames.push(element);
    this.line++;
    this.add({ element, box, isFrame: true }, place);
    this.line++;
  }

  addText(node, element, style, place) {
    if (!/\S/.test(node.data))
      return void (node.data.includes("\n") && keepsLines(style) ? this.line++ : (this.prefix ||= " "));
    const fillsElement = place.box && !node.previousSibling && !node.nextSibling && node.parentNode === element;
    const [area, whole] = [place.areas.inner, fillsElement ? place.box : this.sight.boxOfText(node)];
    if (!whole.height) this.suspects.consider(element, tagOf(element), true);
    if (!meets(whole, area) || !isLegibleSize(whole) || !this.sight.showsText(element, style)) return;
    const hasLines = node.data.includes("\n") && keepsLines(style);
    const isWhole = node.length <= LONGEST_PIECE && !hasLines;
    for (const [start, end] of isWhole ? [[0, node.length]] : partsOf(this.sight, node, whole, area, hasLines)) {
      const [text, box] = [
        node.data.slice(start, end),
        overlap(isWhole ? whole : this.sight.boxOfText(node, start, end), area),
      ];
      if (box && box.height > 2)
        this.add({ text: spaced(text), element, box, owner: place.owner, label: place.label }, place);
      if (hasLines && text.endsWith("\n")) this.line++;
    }
  }

  // Text and controls that share a line, a control or a frame each, as [line, top, bottom, pinned, text, thing].
  rows() {
    const covers = new Covers(this.layers, this.sight);
    const [rows, named] = [[], new Map()];
    for (const [at, piece] of this.pieces.entries()) {
      if (piece.isDropped) continue;
      piece.cover = piece.element === rootScroller() ? 0 : covers.over(piece, at);
      if (piece.role) named.set(piece.element, (piece.thing = this.thingOf(piece)));
      else if (piece.isFrame) piece.thing = this.frameOf(piece);
    }
    for (const piece of this.pieces) {
      const isSaid = piece.text && isInName(piece, piece.owner?.thing ?? named.get(piece.label));
      if (piece.isDropped || (piece.cover === 2 && !piece.role)) continue;
      const text = piece.prefix + (isSaid ? "" : (piece.text ?? ""));
      const [top, bottom, last] = [Math.round(piece.box.top), Math.round(piece.box.bottom), rows.at(-1)];
      if (!piece.thing && last && !last[5] && last[0] === piece.line && Math.abs(last[2] - bottom) < 6) last[4] += text;
      else if (piece.thing || text) rows.push([piece.line, top, bottom, piece.pinned, text, piece.thing ?? null]);
    }
    return rows;
  }

  thingOf({ element, role, cover }) {
    listedRoles.set(element, role);
    const thing = describe(element, this.sight, role);
    const whole = element === rootScroller() ? viewport() : rectOf(faceOf(element));
    const canScroll = /panel|listbox|textbox/.test(role) && tagOf(element) !== "input";
    return Object.assign(thing, { box: asList(whole), cover }, canScroll && { beyond: beyond(element) });
  }

  frameOf({ element, box }) {
    const [x, y, scale] = placeOfFrame(element);
    const area = [(box.left - x) / scale, (box.top - y) / scale, box.width / scale, box.height / scale];
    return {
      id: idOf(element),
      place: [x, y, scale],
      area,
      box: asList(box),
      backdrop: this.sight.paintOf(element).backdrop,
    };
  }
}

// A menu that hangs out of a card is measured with the card, and not with the boxes between the two.
const hasOverhang = (element, style) =>
  style.position !== "static" &&
  style.overflowY === "visible" &&
  plain(element).scrollHeight > plain(element).clientHeight + 1 &&
  !plain(element).getElementsByTagName("*")[200];

const keepsLines = (style) => style.whiteSpaceCollapse !== "collapse";
const bounds = ({ left, top, right, bottom }) => ({ left, top, right, bottom });

// A name that was cut short holds only the first pieces of its control's text.
function isInName(piece, thing) {
  const text = piece.text.trim();
  return (
    Boolean(thing) &&
    (thing.name.includes(text) || (thing.value ?? "").includes(text) || (Boolean(piece.owner) && text.length === 1))
  );
}

function viewerOf(area, backdrop) {
  takeBackdrop(backdrop);
  return new Viewer(bounds((area && overlap(new DOMRect(...area), viewport())) ?? viewport()));
}

const introduced = new WeakSet();

// With `introduces`, the parcel holds every element on screen that DevTools has not been shown before.
function view(area, backdrop, introduces) {
  const viewer = viewerOf(area, backdrop);
  const strangers = introduces ? [...viewer.seen].filter((element) => !introduced.has(element)).slice(0, 1500) : [];
  for (const element of strangers) introduced.add(element);
  const page = {
    url: location.href,
    title: pageTitle(),
    origin,
    place: placeOfPage(),
    beyond: viewer.main && beyond(viewer.main),
  };
  const size = document.getElementsByTagName("*").length;
  const isFull = viewer.pieces.length >= MOST_PIECES || viewer.controls > MOST_CONTROLS;
  return viewer.suspects.parcel(JSON.stringify({ ...page, size, hasGrown, isFull, rows: viewer.rows() }), strangers);
}

api.view = (...given) => inOnePass(() => view(...given));
