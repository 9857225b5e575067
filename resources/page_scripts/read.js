// The whole page as blocks and links, and the way back from a quote to its place.

const MOST = { blocks: 40000, links: 30000, characters: 3000000, milliseconds: 6000, depth: 400 };
const LANDMARKS =
  "nav, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search], [role=menu]," +
  "[role=menubar], [role=doc-toc], #toc, .toc, .toctree-wrapper, .breadcrumb, .breadcrumbs, div.footer, div#footer";
const LISTS = new Set(["ul", "ol", "dl", "table", "menu"]);

function isLandmark(element) {
  if (element.localName === "aside") return !matches(element, "[role*=note], [class*=footnote]");
  if (element.localName === "header") return !element.closest("article, main, section, [role=main]");
  return element.localName === "footer" || (element !== document.body && matches(element, LANDMARKS));
}

class Reader {
  blocks = [];
  links = [];
  truncated = false;
  heading = "";
  characters = 0;
  due = performance.now() + MOST.milliseconds;
  open = this.blank();

  blank() {
    return { raw: "", nodes: [], links: [], linked: 0 };
  }

  visit(element, outer) {
    const name = element.localName;
    if (UNSHOWN.has(name) || OPAQUE.has(name) || outer.depth > MOST.depth) return;
    if (name === "br") return this.breakLine(outer);
    const style = styleOf(element);
    if (isConcealed(element, style)) return;
    const isBlock = !isInline(style) || isFrame(element);
    const place = { ...outer, depth: outer.depth + 1 };
    if (isBlock) {
      this.finish(outer);
      if (/^(h[1-6]|dt)$/.test(name) || element.role === "heading") place.kind = "heading";
      else if (name === "pre") place.kind = "code";
    }
    place.navigation ||= isBlock && isLandmark(element);
    const [heading, first] = [this.heading, this.blocks.length];
    const url = name === "a" && (element.childElementCount ? style.visibility === "visible" : showsText(style)) && webAddress(element);
    if (url) place.link = this.startLink(element, url);
    const spaced = !isBlock && style.display.startsWith("inline-");
    // An inline box that lays out its own children is still a part of its sentence.
    place.flat = /^inline-(flex|grid)/.test(style.display);
    if (spaced) this.open.raw += " ";
    this.visitChildren(element, style, place);
    if (spaced) this.open.raw += " ";
    if (!isBlock) return;
    this.finish(place);
    if (LISTS.has(name)) this.markIfLinkDense(first);
    if (name === "dl" || (place.navigation && !outer.navigation)) this.heading = heading;
  }

  visitChildren(element, style, place) {
    let shown;
    for (const child of childrenOf(element)) {
      if (this.isFull()) return;
      if (child.nodeType === Node.TEXT_NODE) {
        if ((shown ??= showsText(style))) this.addText(child, place);
      } else if (child.nodeType === Node.ELEMENT_NODE) {
        if (place.flat && !child.childElementCount && !webAddress(child)) this.visitFlat(child, place);
        else this.visit(child, place);
      }
    }
  }

  visitFlat(element, place) {
    const style = styleOf(element);
    if (UNSHOWN.has(element.localName) || OPAQUE.has(element.localName) || isConcealed(element, style)) return;
    this.open.raw += " ";
    this.visitChildren(element, style, place);
  }

  isFull() {
    this.truncated ||=
      this.characters >= MOST.characters || this.blocks.length >= MOST.blocks || performance.now() > this.due;
    return this.truncated;
  }

  addText(node, place) {
    const text = node.data.slice(0, MOST.characters - this.characters);
    this.characters += text.length;
    this.open.raw += text;
    this.open.nodes.push(node);
    if (place.link) {
      place.link.text += text;
      this.open.linked += text.trim().length;
    }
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

function readPage() {
  const reader = new Reader();
  const place = { kind: "text", navigation: false, link: null, depth: 0 };
  reader.visit(document.body ?? document.documentElement, place);
  reader.finish(place);
  return reader;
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

function linkRows(links) {
  const rows = new Map();
  for (const link of links) {
    const known = rows.get(link.url);
    const navigation = link.block?.kind === "navigation";
    if (known && known[1] && (navigation || !known[3])) continue;
    const text = clip(tidy(link.text), 200) || nameOf(link.element);
    if (!known || text) rows.set(link.url, [link.url, text, sentenceAround(link), navigation]);
  }
  return [...rows.values()];
}

let lastRead = null;

api.read = () => {
  const { blocks, links, truncated } = (lastRead = readPage());
  const language = tidy(document.documentElement.lang || document.documentElement.getAttribute("xml:lang") || "");
  const head = { url: location.href, title: pageTitle(), language: language || null, blocks: blocks.length, truncated };
  const rows = [head, ...blocks.map((block) => [block.text, block.heading, block.kind]), ...linkRows(links)];
  return rows.map((row) => JSON.stringify(row)).join("\n");
};

let invitedAt = null;

// A long page already has plenty to read, and one without scripts has no more to give.
api.mayBeLazy = () => {
  if (invitedAt === location.href || !document.scripts.length) return false;
  invitedAt = location.href;
  return document.getElementsByTagName("*").length < 2500 && (document.body?.innerText.length ?? 0) < 8000;
};

const BLANKS = /[\s\x00-\x1f\x85\u00ad\u200b\ufeff]/g;
const squeeze = (text) => text.replace(BLANKS, "");

function rangeIn(block, wanted) {
  const start = block.nodes.map((node) => squeeze(node.data)).join("").indexOf(wanted);
  if (start < 0 || !block.nodes.every((node) => node.isConnected)) return null;
  const range = block.nodes[0].ownerDocument.createRange();
  let seen = 0;
  for (const node of block.nodes) {
    for (let offset = 0; offset < node.data.length; offset++) {
      if (!squeeze(node.data[offset])) continue;
      if (seen === start) range.setStart(node, offset);
      if (++seen === start + wanted.length) return range.setEnd(node, offset + 1), range;
    }
  }
  return null;
}

function findQuote(reader, quote) {
  const text = tidy(quote);
  const blocks = reader?.blocks.filter((block) => block.text.includes(text)) ?? [];
  const block = blocks.find((block) => block.kind !== "navigation") ?? blocks[0];
  return block && text ? rangeIn(block, squeeze(text)) : null;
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

api.highlight = (quote) => {
  highlighted?.delete("deepthink");
  const range = findQuote(lastRead, quote) ?? findQuote((lastRead = readPage()), quote);
  if (!range) return false;
  const view = range.startContainer.ownerDocument.defaultView;
  styleHighlight(range.startContainer.getRootNode(), view);
  highlighted = view.CSS.highlights;
  highlighted.set("deepthink", new view.Highlight(range));
  choose(parentOf(range.startContainer), range);
  return true;
};
