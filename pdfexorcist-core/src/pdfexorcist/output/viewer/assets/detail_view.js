// The selected cell: its enlarged image, its readings, and the input for its value.

import { removeDecision } from "./decisions.js";
import {
  createButton,
  createElement,
  createKey,
  createSvg,
  getElement,
  ignoreRepeatClicks,
} from "./dom.js";
import { splitDifference } from "./engine_cell.js";
import {
  expandBox,
  formatViewBox,
  getCentre,
  getSize,
  isSameRegion,
  rotateBox,
} from "./geometry.js";
import { decideAndAdvance, setView } from "./navigation.js";
import {
  STATUS_NAMES,
  getHeader,
  getLabel,
  getRecord,
  getStatus,
  getValue,
  hasBox,
} from "./page_data.js";
import { createPageLayer, getZoom } from "./page_view.js";
import { SHORTCUT_PREFIX } from "./settings.js";
import { getSelectedCell, setState, state, subscribe } from "./store.js";

const MIN_ENLARGEMENT = 1.25; // relative to the page view; a larger crop scrolls
const MAX_CROP_MARGIN_POINTS = 12;
const input = getElement("value");

function renderCrop(cell) {
  const container = getElement("crop");
  container.replaceChildren();
  if (!hasBox(cell)) return;
  const box = rotateBox(cell.box, -state.page.turn);
  const size = getSize(expandBox(box, Math.min(0.6 * getSize(box)[1], MAX_CROP_MARGIN_POINTS)));
  const room = [container.clientWidth, container.clientHeight];
  const scale = Math.max(
    Math.min(room[0] / size[0], room[1] / size[1]),
    MIN_ENLARGEMENT * getZoom(),
  );
  const [width, height] = size.map((side, i) => Math.max(side * scale, room[i]));
  const [x, y] = getCentre(box);
  const shown = [
    x - width / scale / 2,
    y - height / scale / 2,
    x + width / scale / 2,
    y + height / scale / 2,
  ];
  // The surroundings are dimmed and the cell has no outline: a line could hide a point or a minus.
  const outline = ([x0, top, x1, bottom]) => `M${x0} ${top}H${x1}V${bottom}H${x0}Z`;
  const mask = createSvg("path", { d: outline(shown) + outline(box), class: "mask" });
  container.append(
    createSvg("svg", { viewBox: formatViewBox(shown), width, height }, createPageLayer(), mask),
  );
}

function createReadingButton(cell, { text, engines, adds_up }, index) {
  const [before, different, after] = splitDifference(text, cell.readings[index ? 0 : 1]?.text);
  const content = [
    createKey(index < 9 ? `${SHORTCUT_PREFIX}${index + 1}` : ""),
    createElement("bdi", {}, before, createElement("mark", {}, different), after),
    createElement("span", {}, engines.join(", "), adds_up ? " · makes the total add up" : ""),
  ];
  const ariaPressed = getRecord(cell, state.records)?.value === text;
  return createButton(content, () => decideAndAdvance(text), {
    title: "Accept this reading",
    ariaPressed,
  });
}

function renderReadings(cell) {
  const readers = cell.readings.flatMap(({ engines }) => engines);
  const silent = state.page.engines.filter((engine) => !readers.includes(engine));
  const notes = cell.replaced.flatMap(({ text, engines }) => {
    const unchanged = cell.readings.find((reading) => reading.text === text)?.engines ?? [];
    const changed = engines.filter((engine) => !unchanged.includes(engine));
    return changed.length ? `On the first pass, ${changed.join(", ")} read ${text}` : [];
  });
  if (silent.length) notes.unshift(`Nothing from ${silent.join(", ")}`);
  const buttons = cell.readings.map((reading, index) => createReadingButton(cell, reading, index));
  getElement("readings").replaceChildren(...buttons, createElement("p", {}, notes.join(". ")));
}

function describeStatus(cell, status) {
  const record = getRecord(cell, state.records);
  return [
    record ? `Decided: ${record.value ?? "blank"}` : cell.reason,
    cell.failed && `Fails: ${cell.failed}`,
    cell.correction && `Corrected to ${cell.value} from this source: ${cell.correction}`,
    status === "verified" && "The engines agree on this text.",
    status === "blank" && "If the page has a value here, type it.",
  ]
    .filter(Boolean)
    .join("\n");
}

function renderDetail(previous) {
  const cell = state.view !== "grid" && getSelectedCell();
  getElement("help").hidden = Boolean(cell) || state.view === "grid";
  getElement("detail").hidden = !cell;
  const hasMoved = previous.cellId !== state.cellId;
  if (hasMoved) closeInput();
  if (!cell) return;
  const status = getStatus(cell, state.records);
  const names = cell.role === "header" ? [] : [getLabel(cell, state.records), getHeader(cell)];
  getElement("cell-name").textContent =
    names.filter(Boolean).join(" · ") || `Row ${cell.row}, column ${cell.col}`;
  getElement("cell-status").className = status;
  getElement("cell-status").textContent = STATUS_NAMES[status] ?? "Blank";
  getElement("reason").textContent = describeStatus(cell, status);
  getElement("remove-decision").hidden = status !== "reviewed";
  const grid = state.page.grids.find(({ edit }) => isSameRegion(edit.box, cell.box));
  getElement("compare-grids").hidden = !grid?.is_ambiguous && !grid?.alternatives.length;
  // A reload that changes nothing here must not replace a button between press and release.
  if (hasMoved || previous.records !== state.records || previous.view !== state.view)
    renderReadings(cell);
  if (hasMoved || previous.view !== state.view || previous.zoom !== state.zoom) renderCrop(cell);
}

export function closeInput() {
  input.value = state.draft ?? "";
  input.blur();
}

/** Focuses the input for a key or a paste that replaces the value. */
export function startTyping() {
  input.focus();
}

/** Focuses the input with the likeliest text selected, so that typing replaces it. */
export function startEditing() {
  const cell = getSelectedCell();
  if (!cell) return;
  input.value = state.draft ?? getValue(cell, state.records) ?? cell.readings[0]?.text ?? "";
  input.focus();
  input.select();
}

export function initDetailView() {
  subscribe(["page", "records", "view", "cellId", "zoom"], renderDetail);
  subscribe(["draft"], () => (state.draft === input.value ? null : closeInput()));
  input.oninput = () => setState({ draft: input.value });
  getElement("save").onclick = (event) => void (event.detail > 1 && event.preventDefault());
  getElement("decide").onsubmit = (event) => {
    event.preventDefault();
    decideAndAdvance(input.value.trim() || undefined);
    closeInput();
  };
  getElement("blank").onclick = ignoreRepeatClicks(() => decideAndAdvance(null));
  getElement("remove-decision").onclick = ignoreRepeatClicks(removeDecision);
  getElement("compare-grids").onclick = () => setView("grid");
}
