// The draggable divider between the page and the tables.

import { getElement } from "./dom.js";
import { readStored, writeStored } from "./storage.js";

const [MIN_FRACTION, MAX_FRACTION, KEY_STEP] = [0.1, 0.9, 0.05];

export function initSplitter() {
  const splitter = getElement("splitter");
  const main = splitter.parentNode;
  let fraction;
  const setFraction = (value) => {
    fraction = Math.min(Math.max(value, MIN_FRACTION), MAX_FRACTION);
    main.style.setProperty("--split", `${100 * fraction}%`);
    splitter.ariaValueNow = Math.round(100 * fraction);
    writeStored("", "split", fraction);
  };
  setFraction(readStored("", "split") ?? 0.5);
  splitter.onpointerdown = (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  };
  splitter.onpointermove = ({ pointerId, clientX }) => {
    const { left, width } = main.getBoundingClientRect();
    if (splitter.hasPointerCapture(pointerId)) setFraction((clientX - left) / width);
  };
  splitter.onkeydown = (event) => {
    const step = { ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[event.key];
    if (!step) return;
    event.stopPropagation();
    setFraction(fraction + step);
  };
}
