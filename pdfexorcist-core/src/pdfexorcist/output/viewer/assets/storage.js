// JSON in localStorage, which may be disabled or full.

export const getStorageKey = (idPrefix, name) => `pdfexorcist:${idPrefix}${name}`;

export function readStored(idPrefix, name) {
  try {
    return JSON.parse(localStorage.getItem(getStorageKey(idPrefix, name)));
  } catch {
    return null;
  }
}

/** Returns whether the value was stored. */
export function writeStored(idPrefix, name, value) {
  try {
    localStorage.setItem(getStorageKey(idPrefix, name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
