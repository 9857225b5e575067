// What is painted over what.

// How much of what lies under an element it hides, from 0 to 1.
function densityOf(element, style, sight) {
  if (style.visibility !== "visible") return 0;
  const isSolid = /^(img|video|iframe)$/.test(tagOf(element)) || style.backdropFilter !== "none";
  return (isSolid ? 1 : colourOf(style.backgroundColor)[3]) * sight.paintOf(element, style).opacity;
}

// CSS's painting order, as far as stacking levels and document order decide it.
function paintsOver(cover, element) {
  const [covers, elements] = [cover, element].map((one) => [...ancestry(one)].reverse());
  const fork = covers.findIndex((one, at) => one !== elements[at]);
  if (fork < 0) return false;
  const levelOf = (line) => {
    let level = -0.5;
    for (const style of line.slice(fork).map(styleOf)) {
      if (style.zIndex !== "auto") return Number(style.zIndex);
      if (/fixed|sticky/.test(style.position) || style.transform !== "none" || style.opacity !== "1") return 0;
      if (style.position !== "static") level = 0;
    }
    return level;
  };
  const [upper, lower] = [levelOf(covers), levelOf(elements)];
  if (upper !== lower || upper === -0.5) return upper > lower && upper !== -0.5;
  return (
    !elements[fork] ||
    Boolean(plain(elements[fork]).compareDocumentPosition(covers[fork]) & Node.DOCUMENT_POSITION_FOLLOWING)
  );
}

// Fixed boxes and dialogs come and go, and what is under them still belongs to the page.
const mayBury = (style) => /absolute|relative/.test(style.position) && colourOf(style.backgroundColor)[3] > 0.9;
const floats = (element) => /fixed|sticky/.test(styleOf(element).position) || matches(element, "dialog, [role=dialog]");

// The text nodes that lie wholly under opaque boxes. Hit tests would only work on screen.
function buriedTexts(texts, covers, sight) {
  const bands = new Map();
  const bandOf = (y) => Math.floor(y / 200);
  for (const cover of covers.slice(0, 3000)) {
    const box = rectOf(cover);
    const last = Math.min(bandOf(box.bottom), bandOf(box.top) + 50);
    for (let band = bandOf(box.top); band <= last; band++)
      (bands.get(band) ?? bands.set(band, []).get(band)).push({ cover, box });
  }
  const isBuried = ({ element, box: text }) =>
    bands.get(bandOf(text.top + 2))?.some(({ cover, box }) => {
      if (!holds(box, text.left + 2, text.top + 2) || !holds(box, text.right - 2, text.bottom - 2)) return false;
      if (documentOf(cover) !== documentOf(element) || isInside(element, cover)) return false;
      return (
        densityOf(cover, styleOf(cover), sight) > 0.9 && ![...ancestry(cover)].some(floats) && paintsOver(cover, element)
      );
    });
  return new Set(bands.size ? texts.filter(isBuried).map(({ node }) => node) : []);
}

// The boxes on screen, each with the range of the view's pieces that are inside it.
class Covers {
  constructor(layers, sight) {
    this.layers = layers;
    this.sight = sight;
    this.modal = layers.findLast(({ element }) => tagOf(element) === "dialog" && matches(element, ":modal"))?.element;
  }

  // 0 if nothing lies over a piece, 1 if something clear does, and 2 if it is hidden or dimmed.
  over(piece, index) {
    if (this.modal && !isInside(piece.element, this.modal)) return 2;
    const { left, top, width, height } = piece.box;
    const at = (across, down) => this.overPoint(piece, index, left + width * across, top + height * down);
    const middle = at(0.5, 0.5);
    return middle && Math.min(middle, at(0.1, 0.25), at(0.9, 0.75));
  }

  // A hit test is slow on a large page, so boxes are compared first.
  overPoint(piece, index, x, y) {
    const near = this.layers.filter((layer) => holds(layer.box, x, y) && (index < layer.first || index >= layer.last));
    if (!near.length) return 0;
    const face = piece.role ? faceOf(piece.element) : piece.element;
    // Text flows around the pictures in its paragraph, and a control's parts are the control.
    const isPart = (layer) => isInside(layer.element, face) && (piece.role || layer.style.position === "static");
    const others = near.filter((layer) => !isInside(face, layer.element) && !isPart(layer));
    const dense = others.filter((layer) => (layer.density ??= densityOf(layer.element, layer.style, this.sight)) > 0.25);
    if (!(piece.role ? others : dense).length) return 0;
    const hit = elementAt(x, y);
    const isHit = !hit || isInside(hit, face) || plain(hit).closest("label")?.control === piece.element;
    const liesOver = ({ element, style }) => {
      if (style.pointerEvents === "none" || styleOf(face).pointerEvents === "none") return paintsOver(element, face);
      return isInside(hit, element) || (!isHit && paintsOver(element, face));
    };
    return dense.some(liesOver) ? 2 : Number(!isHit && !isInside(face, hit));
  }
}
