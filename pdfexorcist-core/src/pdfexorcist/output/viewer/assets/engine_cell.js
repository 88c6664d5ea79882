// One engine's reading of one cell, as SVG text that is scaled to fit and so is never clipped.

import { createRect, createSvg } from "./dom.js";
import { getSize, rotateBox } from "./geometry.js";

const LINE_HEIGHT_EM = 1.15;
const PADDING_POINTS = 1;
const context = new OffscreenCanvas(1, 1).getContext("2d");
context.font = "bold 100px sans-serif";
const measureWidthEm = (text) => context.measureText(text).width / 100;

/** Splits `text` into its common prefix with `reference`, what differs, and its common suffix. */
export function splitDifference(text, reference = text) {
  const [own, other] = [[...text], [...reference]];
  let [start, end] = [0, 0];
  const limit = Math.min(own.length, other.length);
  while (start < limit && own[start] === other[start]) start++;
  while (start + end < limit && own.at(-1 - end) === other.at(-1 - end)) end++;
  const bounds = [[0, start], [start, own.length - end], [own.length - end]];
  return bounds.map((range) => own.slice(...range).join(""));
}

function wrapText(text, width, height, maxSize) {
  const length = measureWidthEm(text);
  const size = Math.min(maxSize, Math.sqrt((width * height) / (length * LINE_HEIGHT_EM)));
  if (length * maxSize <= width || height < 1.6 * size * LINE_HEIGHT_EM) return [text];
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && measureWidthEm(longer) * size <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** Returns the cell in upright coordinates. `maxSize` is the largest font size in points. */
export function createEngineCell(cell, engine, turn, maxSize) {
  const box = rotateBox(cell.box, -turn);
  const { text = "", leads } = cell.readings.find(({ engines }) => engines.includes(engine)) ?? {};
  const [width, height] = getSize(box).map((side) => Math.max(side - 2 * PADDING_POINTS, side / 2));
  const lines = wrapText(text, width, height, maxSize);
  const longest = Math.max(...lines.map(measureWidthEm));
  const size = Math.min(maxSize, width / longest, height / (lines.length * LINE_HEIGHT_EM));
  const isNumber = /^\S*\d\S*$/.test(text);
  const rival = cell.readings.find((reading) => reading.text !== text)?.text;
  const texts = lines.map((line, index) => {
    const [before, different, after] = splitDifference(line, leads || lines[1] ? line : rival);
    const attributes = {
      x: isNumber ? box[2] - PADDING_POINTS : box[0] + PADDING_POINTS,
      y:
        (box[1] + box[3]) / 2 +
        (index - (lines.length - 1) / 2) * size * LINE_HEIGHT_EM +
        0.35 * size,
      "font-size": size,
      "text-anchor": isNumber ? "end" : "start",
    };
    return createSvg(
      "text",
      attributes,
      before,
      ...(different && [createSvg("tspan", {}, different)]),
      after,
    );
  });
  const mark = createRect(box, `mark ${leads ? "verified" : "unresolved"}`);
  return createSvg("g", { "data-cell": cell.id }, createRect(box, "backdrop"), mark, ...texts);
}
