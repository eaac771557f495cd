// Refs drawn on a screenshot.

/**
 * Draws numbered boxes on a screenshot, off the screen, so that the page stays as it is.
 * @param {{png: string, area: DOMRect, marks: {label: string, box: DOMRect}[]}} args `area`
 * is the part of the document that the picture shows.
 */
api.annotate = async ({ png, area, marks }) => {
  const picture = await createImageBitmap(
    new Blob([Uint8Array.from(atob(png), (char) => char.charCodeAt(0))]),
  );
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: picture.width, height: picture.height });
  const pen = canvas.getContext("2d");
  if (!pen) throw new Refusal("unsupported", "the screenshot is too large to draw on");
  pen.drawImage(picture, 0, 0);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.translate(scrollX - area.x, scrollY - area.y);
  Object.assign(pen, { font: "bold 11px sans-serif", strokeStyle: "#e00000", lineWidth: 2 });
  for (const { label, box } of marks) {
    const top = box.y >= 14 ? box.y - 14 : box.y;
    pen.strokeRect(box.x, box.y, box.width, box.height);
    pen.fillStyle = "#e00000";
    pen.fillRect(box.x - 1, top, pen.measureText(label).width + 6, 14);
    pen.fillStyle = "#ffffff";
    pen.fillText(label, box.x + 2, top + 11);
  }
  return canvas.toDataURL("image/png").split(",")[1];
};
