// Starts the views, and restores the position that this tab had before a reload.

import { backend } from "./backend.js";
import { initDetailView } from "./detail_view.js";
import { getElement } from "./dom.js";
import { initGridOverlay } from "./grid_overlay.js";
import { initGridPanel } from "./grid_panel.js";
import { initKeyboard } from "./keyboard.js";
import { openPage } from "./navigation.js";
import { initPageView } from "./page_view.js";
import { initSelectionView } from "./selection_view.js";
import { isOffline, settings } from "./settings.js";
import { initSidebarView } from "./sidebar_view.js";
import { initSplitter } from "./splitter.js";
import { initStatusView } from "./status_view.js";
import { readStored, writeStored } from "./storage.js";
import { getSelectedCell, setState, state, subscribe } from "./store.js";
import { showError, startSync } from "./sync.js";
import { initTableView } from "./table_view.js";

const POSITION_SCOPE = settings.document?.id_prefix ?? "";

function savePosition() {
  const { documentIndex, page, cellId, draft, zoom } = state;
  writeStored(POSITION_SCOPE, "position", {
    documentIndex,
    page: page?.number,
    cellId,
    draft,
    zoom,
  });
}

async function restorePosition() {
  const {
    documentIndex,
    page,
    cellId,
    draft = null,
    zoom = null,
  } = readStored(POSITION_SCOPE, "position") ?? {};
  setState({
    documents: await backend.getDocuments(),
    view: settings.compare ? "engines" : "table",
    zoom,
  });
  const indexes = [...state.documents.keys()];
  // A document that cannot be opened is skipped; the queue shows its error.
  for (const index of [...indexes.filter((each) => each === documentIndex), ...indexes]) {
    if (await openPage(index, page, (loaded) => loaded.cellsById.get(cellId))) break;
  }
  if (getSelectedCell()) setState({ draft });
  subscribe(["page", "cellId", "draft", "zoom"], savePosition);
}

document.body.classList.toggle("offline", isOffline);
getElement("pages").onchange = ({ target }) => {
  openPage(state.documentIndex, Number(target.value));
  target.blur();
};
// Views render in this order: the layout first, and the selection on what the others have drawn.
initStatusView();
initSplitter();
initGridOverlay();
initPageView();
initTableView();
initDetailView();
initGridPanel();
initSelectionView();
initSidebarView();
initKeyboard();
await restorePosition().catch(showError);
startSync();
