// Marks the selected cell wherever it is drawn, and scrolls it into view.

import { getElement } from "./dom.js";
import { selectCell } from "./navigation.js";
import { state, subscribe } from "./store.js";

const MARGIN_PIXELS = 16;

function scrollIntoView(node) {
  const container = node.closest(".scroller, #tables");
  const [inner, outer] = [node, container].map((each) => each.getBoundingClientRect());
  // The pinned header and labels cover part of a table.
  const headerHeight =
    node.closest("tbody")?.parentNode.querySelector("thead.pinned")?.offsetHeight ?? 0;
  const labelWidth = node.closest("tr")?.querySelector(".pinned:not(.selected)")?.offsetWidth ?? 0;
  const computeShift = (start, end, covered) => {
    const [low, high] = [outer[start] + covered, outer[end] - MARGIN_PIXELS];
    return inner[start] >= low && inner[end] <= high
      ? 0
      : (inner[start] + inner[end] - low - high) / 2;
  };
  container.scrollBy(
    computeShift("left", "right", labelWidth),
    computeShift("top", "bottom", headerHeight),
  );
}

function renderSelection(previous) {
  for (const node of document.querySelectorAll("main .selected[data-cell]"))
    node.classList.remove("selected");
  if (!state.cellId) return;
  const hasMoved = ["cellId", "view", "zoom"].some((key) => previous[key] !== state[key]);
  for (const node of document.querySelectorAll(`[data-cell="${CSS.escape(state.cellId)}"]`)) {
    node.classList.add("selected");
    if (hasMoved) scrollIntoView(node);
  }
}

export function initSelectionView() {
  subscribe(["page", "records", "view", "cellId", "zoom"], renderSelection);
  // On pointerdown, because a reload may replace the cell's node before the click ends.
  for (const id of ["panels", "tables"]) {
    getElement(id).addEventListener("pointerdown", ({ target }) => {
      const cellId = target.closest("[data-cell]")?.dataset.cell;
      if (cellId && state.view !== "grid") selectCell(cellId);
    });
  }
}
