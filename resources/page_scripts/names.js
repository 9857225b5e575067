// What a person would call an element, and what tells it from others of that name.

const LONGEST_NAME = 100;
const LONGEST_CONTEXT = 140;
const NO_LABEL = `${FIELDS}, button, table`;
const FILLER_WORDS =
  /^(icons?|ico|btn|button|fa[srlb]?|bi|mdi|glyphicon|material|svg|img|image|ui|js|is|state|default|corner|all|widget|hover|focus|active|sm|md|lg|xs|xl|solid|regular|outlined?|[a-z]|.*\d.*)$/;

const wordsOf = (text) =>
  text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

function hintOf(element) {
  const text = ["id", "name", "class"].map((name) => attributeOf(element, name) ?? "").join(" ");
  return text.length > 2 ? clip([...new Set(wordsOf(text.slice(0, 300)))].join(" "), 100).toWellFormed() : "";
}

// An element's text, without that of the controls inside it.
function ownText(element, sight) {
  return sight.textOf(element, LONGEST_NAME, (inner, style) => isOtherControl(inner, element, style));
}

function labelOf(element, sight) {
  const root = plain(element).getRootNode();
  const parts = attributeOf(element, "aria-labelledby")
    ?.split(/\s+/)
    .slice(0, 5)
    .map((id) => root.getElementById?.(id));
  const referred = parts?.map((part) => (part ? sight.textOf(part, LONGEST_NAME) || plain(part).textContent : "")).join(" ");
  const labels = [...(plain(element).labels ?? [])].map((label) => sight.textOf(label, LONGEST_NAME));
  return [attributeOf(element, "aria-label"), referred, ...labels].map((text) => tidy(text ?? "")).find(Boolean);
}

function titleOf(element) {
  const own = ["placeholder", "aria-placeholder", "data-placeholder", "title", "alt"].map((name) =>
    attributeOf(element, name),
  );
  if (own.some(Boolean) || tagOf(element) === "select") return own.find(Boolean);
  const icon = plain(element).querySelector(
    "img[alt]:not([alt='']), title, :is(svg, i, span, img):is([aria-label], [title])",
  );
  if (!icon || tagOf(icon) === "title") return icon?.textContent;
  return ["alt", "aria-label", "title"].map((name) => attributeOf(icon, name)).find(Boolean);
}

// An icon often has a few words that are drawn only for screen readers.
function spokenText(element) {
  const text = isSealed(element) ? tidy(element.textContent) : "";
  return text.length <= 30 && hasWords(text) && isVisible(element) && !matches(element, "a:not(:has(*))") ? text : "";
}

// The name, and whether it is a guess from looks and surroundings, which may change while the meaning does not.
function naming(element, sight, role = declaredRole(element)) {
  const done = (name, isGuessed) => [clip(tidy(name ?? ""), LONGEST_NAME), isGuessed];
  if (role === "text") return done(sight.textOf(element, LONGEST_NAME), true);
  if (role === "panel") return done(element === rootScroller() ? pageTitle() : labelOf(element, sight), true);
  const isField = matches(element, FIELDS) || /textbox|searchbox|spinbutton/.test(role);
  const isButton = matches(element, "input:is([type=submit], [type=button], [type=reset])");
  const showsValue = role === "combobox" || role === "slider";
  const text = isButton ? element.value : isField || showsValue || role === "canvas" ? "" : ownText(element, sight);
  if (hasWords(text) && !/^[x×]$/i.test(text)) return done(text, false);
  const given =
    labelOf(element, sight) || (isButton && !text && element.type) || titleOf(element) || (!isField && spokenText(element));
  if (tidy(given || "") || text.replace(/\p{Co}/gu, "").trim()) return done(tidy(given || "") || text, false);
  const isAnswer = isField || showsValue || /checkbox|radio|switch/.test(role);
  const around = isAnswer && element.type !== "image" && (headerOf(element, sight) || textBeside(element, sight, role));
  return done(around || (isField && attributeOf(element, "name")) || (role === "slider" ? "" : looksOf(element)), true);
}

const nameOf = (element, sight = new Sight()) => naming(element, sight)[0];

// For a field alone in its cell: its row's header and its column's.
function headerOf(field, sight) {
  const cell = field.closest("td");
  const row = cell?.parentElement;
  if (!row?.cells || sight.textOf(cell, 10)) return "";
  const top = cell.closest("table")?.rows[0];
  const column = top !== row && top?.cells.length === row.cells.length ? top.cells[cell.cellIndex] : null;
  const headers = [tagOf(row.cells[0]) === "th" && row.cells[0], column && matches(column, "th, thead *") && column];
  return tidy(headers.map((header) => (header ? sight.textOf(header, 50) : "")).join(" "));
}

// The text just before a field, or just after a box.
function textBeside(field, sight, role) {
  const textTowards = (side, levels) => {
    for (let node = field; node && node !== document.body && levels-- > 0; node = parentOf(node)) {
      if (node !== field && plain(node).querySelectorAll(FIELDS).length > 1) return "";
      for (let other = plain(node)[side], steps = 0; other && steps < 6; other = plain(other)[side], steps++) {
        const isElement = typeOf(other) === Node.ELEMENT_NODE;
        if (isElement && (UNSHOWN.has(tagOf(other)) || isConcealed(other, styleOf(other)))) continue;
        if (isElement && (matches(other, NO_LABEL) || plain(other).querySelector(NO_LABEL))) return "";
        const isText = typeOf(other) === Node.TEXT_NODE && sight.showsText(parentOf(other));
        const text = isElement ? sight.textOf(other, 80) : isText ? tidy(other.data) : "";
        if (!hasWords(text)) continue;
        const isProse = text.length > 80 || (side === "previousSibling" && /\s.*\s.*\.$/.test(text));
        return isProse ? "" : text.replace(/\s*[:：*]+$/, "");
      }
    }
    return "";
  };
  if (/checkbox|radio|switch/.test(role)) return textTowards("nextSibling", 2) || textTowards("previousSibling", 2);
  return textTowards("previousSibling", 3);
}

function fileWords(address) {
  return /^data:/.test(address) ? "" : (/([^/#?"]+?)(\.\w+)?([?#][^/]*)?("\))?$/.exec(address)?.[1] ?? "");
}

// A name for what has no words: its colour and shape, its picture's file, or its classes.
function looksOf(element) {
  const [tag, style] = [tagOf(element), styleOf(element)];
  if (SHAPES.test(tag)) {
    const inks = [
      [style.fill, style.fillOpacity],
      [style.stroke, style.strokeOpacity],
    ].filter(([, opacity]) => opacity >= FAINTEST);
    const colour = inks.map(([ink]) => colourOf(ink)).find((one) => one[3]);
    const shape = tag === "polygon" && element.points.length === 3 ? "triangle" : tag === "rect" ? "rectangle" : tag;
    const isOutline = style.fill === "none" && !/line|path/.test(tag);
    return `${colour ? colourWord(colour) : ""} ${isOutline ? "outlined " : ""}${shape}`;
  }
  const icon = plain(element).querySelector("img, use") ?? plain(element).querySelector("svg, i, span") ?? element;
  const pictures = [style.content, style.backgroundImage, styleOf(icon).backgroundImage].filter((one) =>
    /^url\("(?!data:)/.test(one),
  );
  const file = attributeOf(icon, "src") ?? (tagOf(icon) === "use" ? icon.href.baseVal.split("#").at(-1) : pictures[0]);
  const colour = colourOf(style.backgroundColor);
  const isBare =
    icon === element &&
    !file &&
    style.backgroundImage === "none" &&
    getComputedStyle(element, "::before").content === "none";
  if (isBare && colour[3] > 0.5 && !matches(element, FIELDS)) return colourWord(colour);
  const classes = [icon, element].flatMap((one) => [attributeOf(one, "data-icon"), attributeOf(one, "class")]);
  const [own, drawn] = [classes.join(" "), fileWords(file?.slice(-200) ?? "")];
  // A background picture is often a sheet of many icons, of which the class picks one.
  const sources = [...(pictures.includes(file) ? [own, drawn] : [drawn, own]), attributeOf(element, "id") ?? ""];
  const meaningful = (text) =>
    [...new Set(wordsOf(text.slice(0, 200)))]
      .filter((word) => !FILLER_WORDS.test(word))
      .slice(0, 4)
      .join(" ");
  return sources.map(meaningful).find(Boolean);
}

// The text of the row, card or item around an element, after the legend of its group.
function contextOf(element, name, sight) {
  const textOf = (one) => sight.texts.get(one) ?? sight.texts.set(one, sight.textOf(one, LONGEST_CONTEXT)).get(one);
  const isRepeated = (one) =>
    [plain(one).previousElementSibling, plain(one).nextElementSibling].some(
      (other) => other && tagOf(other) === tagOf(one) && attributeOf(other, "class") === attributeOf(one, "class"),
    );
  const isUnit = (one) => {
    if (
      matches(one, "td, th") ||
      (childNodesOf(one).length === 1 && !shadowOf(one)) ||
      textOf(one).length <= name.length + 1
    )
      return false;
    if (matches(one, "li, tr, p, dt, dd, article, fieldset, dialog") || isRepeated(one) || textOf(one).length > 60)
      return true;
    return hasWords(sight.textOf(one, 60, (inner) => inner === element || declaredRole(inner)));
  };
  let text = "";
  for (
    let one = parentOf(element), level = 0;
    one && one !== document.body && level < 8 && !text;
    one = parentOf(one), level++
  ) {
    if (isUnit(one)) text = textOf(one);
  }
  const legend = matches(element, `${FIELDS}, button`) && element.closest("fieldset")?.querySelector("legend");
  const heading = legend ? textOf(legend) : "";
  return clip(text.startsWith(heading) ? text : tidy(`${heading} ${text}`), LONGEST_CONTEXT);
}
