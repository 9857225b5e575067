// Finding the part of something long that is on screen, by halving.

const LONGEST_PIECE = 160;

// In a long run of siblings that lie one below another, start near the first that reaches the screen.
function firstOnScreen(children, area) {
  let [low, high] = [0, children.length];
  while (high - low > 20) {
    const middle = (low + high) >> 1;
    let at = middle;
    while (at < middle + 10 && !plain(children[at]).getClientRects?.().length) at++;
    if (at === middle + 10) break;
    if (rectOf(children[at]).bottom < area.top) low = middle;
    else high = middle;
  }
  return Math.max(0, low - 10);
}

// A long text in short parts, from the first line on screen to the last.
function* partsOf(sight, node, whole, area, hasLines) {
  const firstPast = (test) => {
    let [low, high] = [0, node.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      // Collapsed white space has no box, so each test takes in some characters.
      const box = sight.boxOfText(node, middle, Math.min(node.length, middle + 24));
      if (box.height && test(box)) high = middle;
      else low = middle;
    }
    return high;
  };
  let start = whole.top < area.top ? firstPast((box) => box.bottom > area.top) : 0;
  while (start > 0 && /[!-~]/.test(node.data[start - 1]) && /\s/.test(node.data.slice(Math.max(0, start - 40), start)))
    start--;
  const stop = whole.bottom > area.bottom ? firstPast((box) => box.top >= area.bottom) : node.length;
  for (let count = 0; start < stop && count < 600; count++) {
    const ahead = node.data.slice(start, start + LONGEST_PIECE);
    const length =
      (hasLines && ahead.indexOf("\n") + 1) ||
      (ahead.length === LONGEST_PIECE && ahead.lastIndexOf(" ") + 1) ||
      ahead.length;
    yield [start, (start += length)];
  }
}
