// The data that Python embeds in the page, and facts about the platform.

import { getElement } from "./dom.js";

export const settings = JSON.parse(getElement("settings").textContent);
export const isOffline = "document" in settings;

// On macOS, Option types characters, so shortcuts use Control there.
export const isMac = navigator.platform.startsWith("Mac");
export const SHORTCUT_PREFIX = isMac ? "⌃" : "Alt+";
export const COMMAND_PREFIX = isMac ? "⌘" : "Ctrl+";
