// Boxes are [x0, top, x1, bottom] in points, as in the Python model.

/** Rotates `box` about the origin by `turn` clockwise quarter turns. */
export function rotateBox(box, turn) {
  let [x0, top, x1, bottom] = box;
  for (let i = 0; i < (turn + 4) % 4; i++) [x0, top, x1, bottom] = [-bottom, x0, -top, x1];
  return [x0, top, x1, bottom];
}

export const getSize = ([x0, top, x1, bottom]) => [x1 - x0, bottom - top];
export const getCentre = ([x0, top, x1, bottom]) => [(x0 + x1) / 2, (top + bottom) / 2];
export const expandBox = (box, margin) => box.map((edge, i) => edge + (i < 2 ? -margin : margin));
export const formatViewBox = (box) => [box[0], box[1], ...getSize(box)].join(" ");
export const computeArea = (box) => getSize(box).reduce((a, b) => Math.max(a, 0) * Math.max(b, 0));

export function computeSharedArea(a, b) {
  return computeArea(a.map((edge, i) => (i < 2 ? Math.max : Math.min)(edge, b[i])));
}

/** Returns whether the boxes share at least half of the smaller one. */
export function isSameRegion(a, b) {
  return computeSharedArea(a, b) >= 0.5 * Math.min(computeArea(a), computeArea(b));
}

export function encloseBoxes(boxes) {
  return boxes.reduce((a, b) => a.map((edge, i) => (i < 2 ? Math.min : Math.max)(edge, b[i])));
}
