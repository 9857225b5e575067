// Scaling, masking and marking a screenshot on a canvas that is never attached, so that nothing on screen changes.

const MARK_COLOURS = ["#B3261E", "#4348C4", "#1B6B3F", "#835400"];

// The secret fields and, `withText`, all words on screen. Other secrets are not told to a page's process.
api.masks = (area, backdrop, withText) => {
  const viewer = viewerOf(area, backdrop);
  const fields = queryDeep(document, "input, textarea").filter((field) => meets(boxOf(field), viewer.area));
  const pieces = withText ? viewer.pieces.filter((piece) => piece.text).map((piece) => [piece.text, asList(piece.box)]) : [];
  const editors = withText
    ? [...viewer.seen].filter(
        (element) => tagOf(element) === "select" || isEditor(element) || attributeOf(element, "role") === "textbox",
      )
    : [];
  const values = [...(withText ? fields : []), ...editors].map((field) => [
    String(field.value ?? field.innerText),
    asList(boxOf(field)),
  ]);
  const frames = viewer.pieces.filter((piece) => piece.isFrame).map((piece) => viewer.frameOf(piece));
  const boxes = fields.filter(isSecret).map((field) => asList(boxOf(field)));
  return viewer.suspects.parcel(JSON.stringify({ boxes, texts: [...pieces, ...values], frames }));
};

function drawMark(context, [ref, x, y, width, height]) {
  const labelWidth = context.measureText(ref).width + 4;
  const [left, top] = [Math.max(0, Math.min(x, innerWidth - labelWidth)), Math.max(0, y - 10)];
  context.fillStyle = context.strokeStyle = MARK_COLOURS[ref % MARK_COLOURS.length];
  context.strokeRect(x, y, width, height);
  context.fillRect(left, top, labelWidth, 13);
  context.fillStyle = "#FFFFFF";
  context.fillText(ref, left + 2, top + 11);
}

api.picture = async (jpeg, width, masks, marks) => {
  width ??= innerWidth;
  const text = atob(jpeg);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const image = await createImageBitmap(new Blob([bytes]), { resizeWidth: width, resizeQuality: "high" });
  const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas");
  [canvas.width, canvas.height] = [image.width, image.height];
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  context.scale(width / innerWidth, width / innerWidth);
  context.fillStyle = "#5F5C56";
  for (const box of masks) context.fillRect(...box);
  context.font = "bold 12px sans-serif";
  context.lineWidth = 1.5;
  for (const mark of marks) drawMark(context, mark);
  return canvas.toDataURL("image/jpeg", 0.8).split(",")[1];
};
