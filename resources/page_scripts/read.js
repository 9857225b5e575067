// The whole page as blocks and links, and the way back from a quote to its place.

const MOST = { blocks: 40000, links: 30000, characters: 3000000, milliseconds: 6000, depth: 400, frames: 4 };
const LANDMARKS =
  "nav, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search], [role=menu]," +
  "[role=menubar], [role=doc-toc], #toc, .toc, .toctree-wrapper, .breadcrumb, .breadcrumbs, div.footer, div#footer";
const LISTS = new Set(["ul", "ol", "dl", "table", "menu"]);
const CENTS = "\uFDD0";
const AFTER_MONEY = /\uFDD0(?<=\p{Sc}\s*[\d,]+.)/gu;
const BEFORE_MONEY = /\uFDD0(?=\s*\d\d\s*\p{Sc})/gu;

function isLandmark(element) {
  if (tagOf(element) === "aside") return !matches(element, "[role*=note], [class*=footnote]");
  if (tagOf(element) === "header") return !element.closest("article, main, section, [role=main]");
  return tagOf(element) === "footer" || (element !== document.body && matches(element, LANDMARKS));
}

class Reader {
  blocks = [];
  links = [];
  frames = [];
  covers = [];
  sight = new Sight();
  suspects = new Suspects();
  title = pageTitle();
  truncated = false;
  heading = "";
  characters = 0;
  tables = 0;
  // The least depth that the walk has been at since the last text.
  shallowest = 0;
  due = performance.now() + MOST.milliseconds;
  open = this.blank();

  // `buried` holds the text nodes that an earlier pass found under opaque boxes.
  constructor(buried = new Set()) {
    this.buried = buried;
    this.texts = [];
  }

  blank() {
    return { raw: "", nodes: [], links: [], linked: 0, struck: [] };
  }

  visit(element, outer) {
    const name = tagOf(element);
    if (UNSHOWN.has(name) || (OPAQUE.has(name) && name !== "svg") || outer.depth > MOST.depth) return;
    if (name === "br") return this.breakLine(outer);
    const style = styleOf(element);
    if (isConcealed(element, style)) return;
    this.suspects.consider(element, name);
    const isBlock = !isInline(style) || isFrame(element);
    const place = { ...outer, depth: outer.depth + 1, areas: reachableAreas(element, style, outer.areas) };
    if (isFrame(element) && !this.enterFrame(element, place, outer)) return;
    if (mayBury(style)) this.covers.push(element);
    if (isBlock) {
      this.finish(outer);
      if (/^(h[1-6]|dt)$/.test(name) || attributeOf(element, "role") === "heading") place.kind = "heading";
      else if (name === "pre") place.kind = "code";
    }
    place.isStruck ||= style.textDecorationLine.includes("line-through");
    this.placeInTable(element, name, place);
    place.navigation ||= isBlock && isLandmark(element);
    const [heading, first] = [this.heading, this.blocks.length];
    const url = name === "a" && this.showsLink(element, style, place) && webAddress(element);
    if (url) place.link = this.startLink(element, url);
    const isApart = !isBlock && style.display.startsWith("inline-");
    // An inline box that lays out its own children is still a part of its sentence.
    place.flat = /^inline-(flex|grid)/.test(style.display);
    if (isApart) this.open.raw += " ";
    this.visitChildren(element, style, place);
    if (isApart) this.open.raw += " ";
    if (!isBlock) return;
    this.finish(place);
    if (LISTS.has(name)) this.markIfLinkDense(first);
    if (name === "dl" || (place.navigation && !outer.navigation)) this.heading = heading;
  }

  placeInTable(element, name, place) {
    const role = attributeOf(element, "role") ?? "";
    if (name === "table" || /^(table|grid|treegrid)$/.test(role))
      place.table = { number: ++this.tables, row: -1, column: 0, spans: [] };
    const { table } = place;
    if (table && (name === "tr" || role === "row")) [table.row, table.column] = [table.row + 1, 0];
    if (!table || (name !== "td" && name !== "th" && !/^(cell|gridcell|columnheader|rowheader)$/.test(role))) return;
    while (table.spans[table.column] > table.row) table.column++;
    place.cell = [table.number, Math.max(0, table.row), table.column];
    for (let count = Number(element.colSpan) || 1; count > 0; count--)
      table.spans[table.column++] = table.row + (Number(element.rowSpan) || 1);
  }

  showsLink(element, style, place) {
    if (element.childElementCount ? style.visibility !== "visible" : !this.sight.showsText(element, style)) return false;
    return (
      !this.buried.has(element.firstChild) && (element.childElementCount > 0 || meets(rectOf(element), place.areas.own))
    );
  }

  // Another origin's frame is left for its own scripts to read.
  enterFrame(frame, place, outer) {
    const box = rectOf(frame);
    const isShown = isVisible(frame) && box.width > 8 && box.height > 8 && meets(box, place.areas.own);
    if (!isShown || ++place.frames > MOST.frames) return false;
    if (frame.contentDocument) return Boolean((place.areas = pageAreas(frame.contentDocument)));
    this.finish(outer);
    this.suspects.frames.push(frame);
    this.frames.push({ id: idOf(frame), at: this.blocks.length, backdrop: this.sight.paintOf(frame).backdrop });
    return false;
  }

  visitChildren(element, style, place) {
    for (const child of childrenOf(element)) {
      if (this.isFull()) return;
      this.shallowest = Math.min(this.shallowest, place.depth);
      if (typeOf(child) === Node.TEXT_NODE) {
        if (this.shows(child, element, style, place)) this.addText(child, place);
      } else if (typeOf(child) === Node.ELEMENT_NODE) {
        if (place.flat && !plain(child).childElementCount && !webAddress(child) && !isFrame(child))
          this.visitFlat(child, place);
        else this.visit(child, place);
      }
    }
  }

  shows(node, element, style, place) {
    if (!/\S/.test(node.data)) return true;
    if (this.buried.has(node) || !this.sight.showsText(element, style)) return false;
    const box = this.sight.boxOfText(node);
    if (!box.height) this.suspects.consider(element, tagOf(element), true);
    if (!isLegibleSize(box) || !meets(box, place.areas.inner)) return false;
    this.texts.push({ node, element, box });
    return true;
  }

  visitFlat(element, outer) {
    const [name, style] = [tagOf(element), styleOf(element)];
    if (UNSHOWN.has(name) || OPAQUE.has(name) || isConcealed(element, style)) return;
    this.suspects.consider(element, name);
    this.open.raw += " ";
    const isStruck = outer.isStruck || style.textDecorationLine.includes("line-through");
    this.visitChildren(element, style, { ...outer, isStruck, areas: reachableAreas(element, style, outer.areas) });
  }

  isFull() {
    this.truncated ||=
      this.characters >= MOST.characters || this.blocks.length >= MOST.blocks || performance.now() > this.due;
    return this.truncated;
  }

  addText(node, place) {
    const text = node.data.slice(0, MOST.characters - this.characters);
    this.characters += text.length;
    if (/^\d\d$/.test(text.trim()) && this.followsLargerDigit(node)) this.open.raw = this.open.raw.trimEnd() + CENTS;
    this.open.raw += text;
    this.open.nodes.push(node);
    if (/\S/.test(text)) this.noteStructure(text, place);
    if (place.link) {
      place.link.text += text;
      this.open.linked += text.trim().length;
    }
  }

  // Shops write cents small and raised, with no decimal mark.
  followsLargerDigit(node) {
    const last = this.open.nodes.findLast((each) => /\S/.test(each.data));
    const size = (each) => parseFloat(styleOf(parentOf(each)).fontSize);
    return Boolean(last) && /\d\s*$/.test(last.data) && size(node) < size(last);
  }

  noteStructure(text, place) {
    const block = this.open;
    block.shared ??= this.shallowest;
    block.cell ??= place.cell;
    this.shallowest = place.depth;
    if (place.isStruck) block.struck.push((block.wasStruck ? block.struck.pop() : "") + text);
    block.wasStruck = place.isStruck;
  }

  breakLine(place) {
    // Two line breaks in a row are how some pages end a paragraph.
    if (/\u2028\s*$/.test(this.open.raw.slice(-40)) && place.kind === "text") this.finish(place);
    else this.open.raw += "\u2028";
  }

  startLink(element, url) {
    const link = { element, url, text: "", at: this.open.raw.length };
    this.open.links.push(link);
    if (this.links.length < MOST.links) this.links.push(link);
    else this.truncated = true;
    return link;
  }

  finish(place) {
    const block = this.open;
    if (place.link) place.link.text += " ";
    if (!block.raw && !block.links.length) return;
    this.open = this.blank();
    block.raw = block.raw.replace(AFTER_MONEY, ".").replace(BEFORE_MONEY, ",").replaceAll(CENTS, "");
    block.text = tidy(block.raw);
    const isLinkRow = block.links.length >= 3 && block.linked > 0.8 * block.text.length;
    block.kind = place.navigation || (isLinkRow && place.kind === "text") ? "navigation" : place.kind;
    for (const link of block.links) link.block = block;
    if (!block.text) return;
    if (place.kind === "heading") this.heading = clip(block.text, 200);
    block.heading = this.heading;
    this.blocks.push(block);
  }

  markIfLinkDense(first) {
    const blocks = this.blocks.slice(first);
    const sum = (count) => blocks.reduce((total, block) => total + count(block), 0);
    const isDense = sum((block) => block.linked) > 0.6 * sum((block) => block.text.length);
    if (!isDense || sum((block) => block.links.length) < 3) return;
    // Old pages are laid out in a table, whose prose stays prose.
    for (const block of blocks) if (block.text.length - block.linked < 120) block.kind = "navigation";
  }
}

function readPage(buried) {
  const reader = new Reader(buried);
  const place = { kind: "text", navigation: false, link: null, depth: 0, frames: 0, areas: pageAreas(document) };
  reader.visit(document.body ?? document.documentElement, place);
  reader.finish(place);
  const found = buried ? null : buriedTexts(reader.texts, reader.covers, reader.sight);
  return found?.size ? readPage(found) : reader;
}

function sentenceAround(link) {
  const raw = link.block?.raw ?? "";
  const end = link.at + link.text.length;
  let before = raw.slice(Math.max(0, link.at - 140), link.at);
  let after = raw.slice(end, end + 140);
  if (link.at > 140) before = before.replace(/^\S{0,30}/, "");
  if (raw.length > end + 140) after = after.replace(/\S{0,30}$/, "");
  before = before.replace(/^[^]*([.!?]\s|[。！？])/, "");
  after = after.replace(/([.!?](?=\s)|[。！？])[^]*$/, "$1");
  return clip(tidy(before + raw.slice(link.at, end) + after), 400);
}

function linkRows(links, sight) {
  const rows = new Map();
  for (const link of links) {
    const known = rows.get(link.url);
    const navigation = link.block?.kind === "navigation";
    if (known && known[1] && (navigation || !known[3])) continue;
    const text = clip(tidy(link.text), 200) || nameOf(link.element, sight);
    if (!known || text) rows.set(link.url, [link.url, text, sentenceAround(link), navigation]);
  }
  return [...rows.values()];
}

const blockRow = (block) => [
  block.text,
  block.heading,
  block.kind,
  block.struck.map(tidy),
  block.cell ?? null,
  block.shared ?? 0,
];

let lastRead = null;

api.read = (backdrop) => {
  takeBackdrop(backdrop);
  const { blocks, links, truncated, frames, sight, suspects } = (lastRead = readPage());
  const language = tidy(document.documentElement.lang || document.documentElement.getAttribute("xml:lang") || "");
  const head = {
    url: location.href,
    title: lastRead.title,
    language: language || null,
    blocks: blocks.length,
    truncated,
    frames,
  };
  const rows = [head, ...blocks.map(blockRow), ...linkRows(links, sight)];
  return suspects.parcel(rows.map((row) => JSON.stringify(row)).join("\n"));
};

// Whether the page still shows all that was last read in it.
api.isAsRead = () => {
  const isShown = (node) => node.isConnected && node.parentElement?.checkVisibility() !== false;
  const isKept = (block) => block.kind === "navigation" || block.nodes.every(isShown);
  return lastRead?.title === pageTitle() && lastRead.blocks.every(isKept);
};

let invitedAt = null;

// A long page already has plenty to read, and one without scripts has no more to give.
api.mayBeLazy = () => {
  if (invitedAt === location.href || !document.scripts.length) return false;
  invitedAt = location.href;
  return document.getElementsByTagName("*").length < 2500 && (document.body?.innerText.length ?? 0) < 8000;
};

const squeeze = (text) => text.replace(UNDRAWN, "").replace(/[\s\x00-\x1f\x85]/g, "");
const squeezedText = (block) => block.nodes.map((node) => squeeze(node.data)).join("");

function rangeIn(block, start, length) {
  if (start < 0 || !block.nodes.every((node) => node.isConnected)) return null;
  const range = block.nodes[0].ownerDocument.createRange();
  let seen = 0;
  for (const node of block.nodes) {
    for (let offset = 0; offset < node.data.length; offset++) {
      if (!squeeze(node.data[offset])) continue;
      if (seen === start) range.setStart(node, offset);
      if (++seen === start + length) return (range.setEnd(node, offset + 1), range);
    }
  }
  return null;
}

function findQuote(reader, quote) {
  const text = tidy(quote);
  const blocks = reader?.blocks.filter((block) => block.text.includes(text)) ?? [];
  const block = blocks.find((block) => block.kind !== "navigation") ?? blocks[0];
  return block && text ? rangeIn(block, squeezedText(block).indexOf(squeeze(text)), squeeze(text).length) : null;
}

const highlightSheets = new WeakMap();
let highlighted = null;

// A constructed sheet is not held back by a content security policy, as a <style> element is.
function styleHighlight(root, view) {
  if (!highlightSheets.has(root)) {
    const sheet = new view.CSSStyleSheet();
    sheet.replaceSync("::highlight(deepthink) { background-color: #E4E6F7; color: #1D1C1A; }");
    highlightSheets.set(root, sheet);
  }
  const sheet = highlightSheets.get(root);
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
}

function highlight(range) {
  highlighted?.delete("deepthink");
  if (!range) return false;
  const view = range.startContainer.ownerDocument.defaultView;
  styleHighlight(range.startContainer.getRootNode(), view);
  highlighted = view.CSS.highlights;
  highlighted.set("deepthink", new view.Highlight(range));
  choose(parentOf(range.startContainer), range);
  return true;
}

api.highlight = (quote) => highlight(findQuote(lastRead, quote) ?? findQuote((lastRead = readPage()), quote));
