// Scaling and masking a screenshot on a canvas that is never attached, so that nothing on screen changes.

api.secretBoxes = () => queryDeep(document, SECRET).map((field) => asList(boxOf(field)));

api.picture = async (jpeg, width, secretsBefore) => {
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
  // From before and after the screenshot, in case a field moved.
  for (const box of [...secretsBefore, ...api.secretBoxes()]) context.fillRect(...box);
  return canvas.toDataURL("image/jpeg", 0.8).split(",")[1];
};
