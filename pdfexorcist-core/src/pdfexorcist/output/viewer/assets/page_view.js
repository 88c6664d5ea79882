// The page with a box on each cell and, in the Engines view, a copy of it for each engine.

import { backend } from "./backend.js";
import { createElement, createRect, createSvg, formatCount, getElement } from "./dom.js";
import { createEngineCell } from "./engine_cell.js";
import { encloseBoxes, expandBox, formatViewBox, getSize, rotateBox } from "./geometry.js";
import { createGridOverlay } from "./grid_overlay.js";
import { getStatus, hasBox } from "./page_data.js";
import { isSamePage, setState, state, subscribe } from "./store.js";

const [MIN_ZOOM, MAX_ZOOM] = [0.05, 12];
const PADDING_PIXELS = 14;
const LEGIBLE_ROW_PIXELS = 15;

const listScrollers = () => [...getElement("panels").querySelectorAll(".scroller")];
const getUprightPage = ({ width, height, turn }) => rotateBox([0, 0, width, height], -turn);
const listUprightBoxes = (page) =>
  page.cells.filter(hasBox).map((cell) => rotateBox(cell.box, -page.turn));
let shownZoom = 1;

export const getZoom = () => shownZoom;

/** Returns a group in page coordinates that holds the page's image, rotated upright. */
export function createPageLayer(...children) {
  const { width, height, turn, number } = state.page;
  const href = backend.getImageUrl(state.documentIndex, number);
  const image = createSvg("image", { href, width, height, preserveAspectRatio: "none" });
  return createSvg("g", { transform: `rotate(${-90 * turn})` }, image, ...children);
}

function createPanel(heading, className, ...children) {
  const viewBox = formatViewBox(getUprightPage(state.page));
  const svg = createSvg("svg", { viewBox, class: `page ${className}` }, ...children);
  const scroller = createElement("div", { className: "scroller", onscroll: scrollTogether }, svg);
  return createElement("div", { className: "panel" }, ...heading, scroller);
}

function createMarks() {
  const { page, records, view } = state;
  const marks = createSvg("g", { class: "marks" });
  for (const box of page.left_out) marks.append(createRect(expandBox(box, 1), "mark left-out"));
  for (const { box, kind } of page.problems) {
    if (box && kind === "possible-table")
      marks.append(createRect(expandBox(box, 2), "mark possible-table"));
  }
  // Blank positions come first, so that a cell which spans one lies on top of it.
  const cells = page.cells
    .filter(hasBox)
    .sort((a, b) => (b.status === "blank") - (a.status === "blank"));
  for (const cell of cells) {
    const mark = marks.appendChild(createRect(cell.box, `mark ${getStatus(cell, records)}`));
    if (view !== "grid") mark.dataset.cell = cell.id;
  }
  if (view === "grid") marks.append(createGridOverlay());
  return marks;
}

function getMedianRowHeight(page) {
  const heights = listUprightBoxes(page).map((box) => getSize(box)[1]);
  return heights.sort((a, b) => a - b)[heights.length >> 1];
}

function createEnginePanel(engine) {
  const { page } = state;
  const maxSize = Math.min(0.7 * getMedianRowHeight(page), page.width / 55);
  const group = createSvg("g");
  for (const cell of page.cells) {
    if (hasBox(cell) && cell.status !== "blank")
      group.append(createEngineCell(cell, engine, page.turn, maxSize));
  }
  const count = group.querySelectorAll(".unresolved").length;
  const note = createElement(
    "span",
    {},
    count ? `differs in ${formatCount(count, "cell")}` : "agrees",
  );
  return createPanel([createElement("h2", {}, engine, note)], "engine", createPageLayer(), group);
}

function scrollTogether({ target }) {
  for (const other of listScrollers()) other.scrollTo(target.scrollLeft, target.scrollTop);
}

function computeFittingZoom() {
  const { page, view } = state;
  const room = listScrollers()[0].offsetWidth - 3 * PADDING_PIXELS;
  const wholePage = room / getSize(getUprightPage(page))[0];
  const boxes = listUprightBoxes(page);
  if (view !== "engines" || !boxes.length) return wholePage;
  const wholeTables = Math.min(room / getSize(encloseBoxes(boxes))[0], 3 * wholePage);
  return Math.max(wholeTables, LEGIBLE_ROW_PIXELS / getMedianRowHeight(page));
}

/** Sizes the pages for `state.zoom`, about the centre of the view. */
export function applyZoom() {
  const [scroller] = listScrollers();
  if (!scroller) return;
  const zoom = Math.max(MIN_ZOOM, state.zoom ?? computeFittingZoom());
  const rescale = (offset, size) => ((offset + size / 2) * zoom) / shownZoom - size / 2;
  const left = rescale(scroller.scrollLeft, scroller.clientWidth);
  const top = rescale(scroller.scrollTop, scroller.clientHeight);
  shownZoom = zoom;
  getElement("panels").style.setProperty(
    "--page-width",
    `${zoom * getSize(getUprightPage(state.page))[0]}px`,
  );
  scroller.scrollTo(left, top);
}

export function zoomBy(factor) {
  setState({ zoom: Math.min(Math.max(shownZoom * factor, MIN_ZOOM), MAX_ZOOM) });
}

function scrollToTables() {
  const [scroller] = listScrollers();
  const boxes = listUprightBoxes(state.page);
  if (!boxes.length) return scroller.scrollTo(0, 0);
  const [origin, tables] = [getUprightPage(state.page), encloseBoxes(boxes)];
  const [left, top] = [0, 1].map((i) => (tables[i] - origin[i]) * shownZoom);
  if (state.view === "engines") scroller.scrollTo(left, top);
  else scroller.scrollTo(left, top > 0.4 * scroller.clientHeight ? top - 60 : 0);
}

function renderPanels(previous) {
  if (!state.page) return;
  const isEngines = state.view === "engines";
  const isUnmoved = isSamePage(previous) && previous.page.turn === state.page.turn;
  if (isUnmoved && isEngines === (previous.view === "engines")) {
    // Only the marks are replaced, which keeps the image and the scroll position.
    return getElement("panels").querySelector(".marks").replaceWith(createMarks());
  }
  const heading = isEngines ? [createElement("h2", {}, "Page")] : [];
  const panels = [
    createPanel(heading, "original", createPageLayer(createMarks())),
    ...(isEngines ? state.page.engines.map(createEnginePanel) : []),
  ];
  getElement("panels").style.setProperty(
    "--columns",
    panels.length === 4 ? 2 : Math.min(panels.length, 3),
  );
  getElement("panels").replaceChildren(...panels);
  applyZoom();
  scrollToTables();
}

export function initPageView() {
  subscribe(["page", "records", "view"], renderPanels);
  subscribe(["zoom"], applyZoom);
  new ResizeObserver(applyZoom).observe(getElement("panels"));
  const zoomOnWheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 100, 0.2)));
  };
  getElement("panels").addEventListener("wheel", zoomOnWheel, { passive: false });
}
