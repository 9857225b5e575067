// Finding words anywhere in a document: in its text, and in the names and values of its controls.

const MOST_MATCHES = 500;

let found = [];
// The view gives the place of the last match a ref, so that plain text can be pointed at too.
let lastFound = null;
let lastMatch = null;

// A letter whose small form is longer stays as it is, so that offsets still hold.
const folded = (text) =>
  text
    .replace(/\p{Lu}/gu, (letter) => (letter.toLowerCase().length === letter.length ? letter.toLowerCase() : letter))
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');

function matchesInText(reader, wanted) {
  const matching = [];
  for (const block of reader.blocks) {
    const text = folded(block.text);
    for (
      let at = text.indexOf(wanted);
      at >= 0 && matching.length < MOST_MATCHES;
      at = text.indexOf(wanted, at + wanted.length)
    ) {
      matching.push({ block, at, length: wanted.length });
    }
  }
  return matching;
}

function matchesInControls(wanted) {
  const says = (element) => {
    const value = matches(element, "input, textarea") && !isSecret(element) ? element.value : "";
    const words = ["aria-label", "placeholder", "title", "alt"].map((name) => attributeOf(element, name) ?? "");
    return folded(tidy([value, ...words, ...optionsOf(element)].join(" "))).includes(wanted);
  };
  const controls = queryDeep(document, `${FIELDS}, button, a, img, [role]`);
  return controls
    .filter((element) => says(element) && isVisible(element))
    .slice(0, MOST_MATCHES)
    .map((element) => ({ element }));
}

api.find = (backdrop, text) => {
  takeBackdrop(backdrop);
  const [reader, wanted] = [readPage(), folded(tidy(text))];
  found = wanted ? matchesInText(reader, wanted) : [];
  if (wanted && !found.length) found = matchesInControls(wanted);
  lastFound = null;
  return reader.suspects.parcel(JSON.stringify({ count: found.length, frames: reader.frames, page: idOf(document) }));
};

// Makes a match the target, and gives the words around it.
api.chooseMatch = (index) => {
  const { element, block, at, length } = found[index];
  if (element) return (choose(element), nameOf(element));
  const [start, size] = [block.text.slice(0, at), block.text.slice(at, at + length)].map((text) => squeeze(text).length);
  if (!highlight(rangeIn(block, start, size))) return null;
  lastFound = target.element === document.body ? null : target.element;
  lastMatch = target.range;
  const before = at > 60 ? `…${block.text.slice(at - 60, at).replace(/^[!-~]*\s/, "")}` : block.text.slice(0, at);
  return before.toWellFormed() + clip(block.text.slice(at), length + 80);
};

api.placeOfPage = placeOfPage;
api.boxOfMatch = () => asList(targetBoxes()[0] ?? new DOMRect());
