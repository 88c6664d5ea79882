// Shortcuts. Outside the grid view each needs a modifier or a non-printing key, so typing is
// always text.

import { downloadDecisions } from "./decisions.js";
import { closeInput, startEditing, startTyping } from "./detail_view.js";
import { createElement, createKey, getElement } from "./dom.js";
import { runGridKey } from "./grid_panel.js";
import {
  decideAndAdvance,
  goToReviewStop,
  moveSelection,
  redo,
  setView,
  turnPage,
  undo,
} from "./navigation.js";
import { zoomBy } from "./page_view.js";
import { COMMAND_PREFIX, SHORTCUT_PREFIX, isMac, isOffline } from "./settings.js";
import { focusSearch } from "./sidebar_view.js";
import { getSelectedCell, setState, state } from "./store.js";
import { copyTable } from "./table_view.js";

const ZOOM_STEP = 1.3;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const toggleView = (view) => setView(state.view === view ? "table" : view);

/** `button` is the id of the toolbar button that does the same. */
const SHORTCUTS = [
  {
    keys: `${SHORTCUT_PREFIX}N`,
    name: "next to review",
    button: "next",
    run: () => goToReviewStop(1),
  },
  { keys: `${SHORTCUT_PREFIX}P`, name: "previous to review", run: () => goToReviewStop(-1) },
  { keys: "PageUp", name: "previous page", button: "previous-page", run: () => turnPage(-1) },
  { keys: "PageDown", name: "next page", button: "next-page", run: () => turnPage(1) },
  {
    keys: `${SHORTCUT_PREFIX}V`,
    name: "engines",
    button: "view-engines",
    run: () => toggleView("engines"),
  },
  {
    keys: `${SHORTCUT_PREFIX}G`,
    name: isOffline ? "" : "edit grid",
    button: "view-grid",
    run: () => toggleView("grid"),
  },
  { keys: `${SHORTCUT_PREFIX}=`, name: "zoom in", button: "zoom-in", run: () => zoomBy(ZOOM_STEP) },
  { keys: `${SHORTCUT_PREFIX}+`, run: () => zoomBy(ZOOM_STEP) },
  {
    keys: `${SHORTCUT_PREFIX}-`,
    name: "zoom out",
    button: "zoom-out",
    run: () => zoomBy(1 / ZOOM_STEP),
  },
  {
    keys: `${SHORTCUT_PREFIX}0`,
    name: "fit",
    button: "zoom-fit",
    run: () => setState({ zoom: null }),
  },
  { keys: `${COMMAND_PREFIX}Z`, name: "undo", button: "undo", run: undo },
  { keys: `${COMMAND_PREFIX}Y`, name: "redo", button: "redo", run: redo },
  {
    keys: `${COMMAND_PREFIX}S`,
    name: "download decisions",
    button: "download",
    run: downloadDecisions,
  },
  { keys: `${COMMAND_PREFIX}F`, name: "search", run: focusSearch },
];

/** Returns the key with its modifier's prefix, or null for a combination that is no shortcut. */
function formatKeys({ key, code, ctrlKey, altKey, metaKey, shiftKey }) {
  const [hasCommand, hasShortcut] = isMac ? [metaKey, ctrlKey] : [ctrlKey, altKey];
  // AltGr is reported as Ctrl+Alt on Windows, and Alt with the numeric keypad types a character.
  if ((hasCommand && hasShortcut) || (hasShortcut && code.startsWith("Numpad"))) return null;
  if (!hasCommand && !hasShortcut) return key;
  // The physical key stands in where the layout has no Latin letters or unshifted digits.
  const name =
    /^[\x21-\x7e]$/.test(key) && !/^Digit[1-9]/.test(code)
      ? key.toUpperCase()
      : code.replace(/^(Key|Digit)/, "");
  return hasShortcut
    ? SHORTCUT_PREFIX + name
    : COMMAND_PREFIX + (shiftKey && name === "Z" ? "Y" : name);
}

function isTyping({ key, ctrlKey, altKey, metaKey }) {
  const isCharacter = [...key].length === 1 ? key !== " " : ["Dead", "Process"].includes(key);
  return isCharacter && !metaKey && (!ctrlKey || altKey);
}

/** Returns the action for a key that is pressed outside an input, if it has one. */
function findCellAction(keys, { target }) {
  if (keys in ARROWS) return () => moveSelection(...ARROWS[keys]);
  if (keys === "Delete") return () => decideAndAdvance(null);
  if (keys === "F2" || (keys === "Enter" && !target.matches("button"))) return startEditing;
  const cell = getSelectedCell();
  if (keys === `${COMMAND_PREFIX}C` && cell && getSelection().isCollapsed)
    return () => copyTable(cell.table);
}

function handleKey(event) {
  const { key, target, repeat } = event;
  if (!state.page || !key || event.isComposing) return;
  // A held key must not decide the cells that come next.
  if (
    repeat &&
    ["Enter", "Delete", " "].includes(key) &&
    (key === "Enter" || !target.matches("input"))
  ) {
    return event.preventDefault();
  }
  if (key === "Escape") {
    setState({
      draft: target.id === "search" ? state.draft : null,
      tool: "select",
      gridSelection: null,
    });
    closeInput();
    return target.blur();
  }
  const keys = formatKeys(event);
  const isInField = target.matches("input, select");
  let action = SHORTCUTS.find((shortcut) => shortcut.keys === keys)?.run;
  if (target.id === "search" && [undo, redo].includes(action)) return;
  const readingNumber =
    keys?.startsWith(SHORTCUT_PREFIX) && Number(keys.slice(SHORTCUT_PREFIX.length));
  if (state.view === "grid") {
    if (!action && !isInField && keys === key && !repeat && runGridKey(key)) event.preventDefault();
  } else if (readingNumber) {
    action = () => repeat || decideAndAdvance(getSelectedCell()?.readings[readingNumber - 1]?.text);
  } else if (target.id === "value" && ["ArrowUp", "ArrowDown"].includes(keys)) {
    action = findCellAction(keys, event);
  } else if (!isInField) {
    action ??= findCellAction(keys, event);
    if (!action && isTyping(event) && getSelectedCell()) startTyping();
  }
  if (!action) return;
  event.preventDefault();
  action();
}

export function initKeyboard() {
  document.addEventListener("keydown", handleKey);
  document.addEventListener("paste", ({ target }) => target.matches?.("input") || startTyping());
  // After a click, Enter edits the cell and does not press that button again.
  document.addEventListener(
    "click",
    ({ target, detail }) => detail && target.closest("button")?.blur(),
  );
  for (const { keys, name, button, run } of SHORTCUTS.filter((shortcut) => shortcut.name)) {
    getElement("shortcuts").append(createElement("span", {}, createKey(keys), ` ${name}`));
    if (button)
      Object.assign(getElement(button), {
        title: `${name} (${keys})`,
        onclick: () => state.page && run(),
      });
  }
  for (const view of ["table", "engines", "grid"])
    getElement(`view-${view}`).onclick = () => state.page && setView(view);
}
