// The backend of `show` and `compare`: embedded pages, and decisions in localStorage.

import { formatRows } from "./csv.js";
import { getElement } from "./dom.js";
import { recheckTotals } from "./offline_totals.js";
import {
  applyChanges,
  countOpenItems,
  decodePage,
  getHeader,
  getValue,
  isSameRecord,
} from "./page_data.js";
import { settings } from "./settings.js";
import { getStorageKey, readStored, writeStored } from "./storage.js";

const MAX_SEARCH_HITS = 200;

export function createOfflineBackend() {
  const { pages: payloads, records: embedded, totals, ...summary } = settings.document;
  const prefix = summary.id_prefix;
  const pages = new Map(payloads.map((page) => [page.number, decodePage(page, prefix)]));
  const cells = [...pages.values()].flatMap((page) => page.cells);
  // By id: [the embedded record that was replaced, the new one]. A file that was generated later,
  // from other decisions, ignores the entry.
  let overrides = {};
  let records;

  function update() {
    const current = Object.entries(overrides).filter(([id, [base]]) =>
      isSameRecord(base, embedded[id]),
    );
    records = applyChanges(embedded, Object.fromEntries(current.map(([id, [, r]]) => [id, r])));
    recheckTotals(cells, totals, records);
  }

  function reload() {
    overrides = readStored(prefix, "decisions") ?? overrides;
    update();
  }

  const listTableCells = (number) => cells.filter((cell) => cell.table.number === number);

  /** Returns the table's column names, which decisions on its header may have changed. */
  function listColumnNames(table) {
    const members = listTableCells(table.number);
    const bodyStart = members.find((cell) => cell.role !== "header")?.row ?? Infinity;
    const header = members.filter((cell) => cell.row < bodyStart);
    return table.column_names.map((name, col) => {
      const above = header.filter((cell) => cell.col <= col && col < cell.col + cell.col_span);
      if (!above.some((cell) => getValue(cell, records) !== cell.value)) return name;
      return above
        .map((cell) => getValue(cell, records))
        .filter(Boolean)
        .join(" / ");
    });
  }

  function listTableRows(table) {
    const body = listTableCells(table.number).filter((cell) => cell.role !== "header");
    const names = listColumnNames(table);
    if (summary.is_parsed) for (const cell of body) names[cell.col] = getHeader(cell);
    // A table that continues sideways has one row on several pages. A parser numbers rows by page.
    const lines = Map.groupBy(body, (cell) =>
      summary.is_parsed ? `${cell.page},${cell.row}` : cell.row,
    );
    const rows = [...lines.values()].map((line) => {
      const byColumn = Map.groupBy(line, (cell) => cell.col);
      const joinValues = (col) =>
        byColumn
          .get(col)
          ?.map((cell) => getValue(cell, records) ?? "")
          .join(" ")
          .trim();
      const values = Array.from(names, (_, col) => joinValues(col));
      return summary.is_parsed ? [line[0].label, ...values] : values;
    });
    return [summary.is_parsed ? ["label", ...names] : names, ...rows];
  }

  reload();
  return {
    formats: ["tsv", "csv"],
    getImageUrl: (_, number) => getElement(`image-${number}`)?.textContent ?? "",
    getSummary: async () => ({ ...summary, page_numbers: [...pages.keys()], records }),

    async getDocuments() {
      const open = [...pages.values()].map((page) => countOpenItems(page, records));
      return [{ name: summary.name, is_complete: true, open }];
    },

    async getPage(_, number) {
      const page = pages.get(number);
      for (const table of page.tables) table.column_names = listColumnNames(table);
      return { ...page };
    },

    async saveChanges(_, changes) {
      overrides = { ...overrides, ...readStored(prefix, "decisions") };
      for (const [id, record] of Object.entries(changes)) overrides[id] = [embedded[id], record];
      update();
      if (!writeStored(prefix, "decisions", overrides)) {
        throw new Error(
          "This browser cannot store the decisions. Download them before you close the page.",
        );
      }
    },

    async exportTable(_, __, table, format) {
      return new Blob([formatRows(listTableRows(table), format === "tsv" ? "\t" : ",")]);
    },

    async search(query) {
      const hits = cells.values().flatMap((cell) => {
        const texts = [getValue(cell, records), ...cell.readings.map((reading) => reading.text)];
        const text = texts.find((each) => each?.toLowerCase().includes(query.toLowerCase()));
        return text ? [{ document: 0, page: cell.page, id: cell.id, text }] : [];
      });
      return hits.take(MAX_SEARCH_HITS).toArray();
    },

    /** Calls `listener` when another tab changes the decisions. */
    watch(listener) {
      addEventListener("storage", ({ key }) => {
        if (key !== getStorageKey(prefix, "decisions")) return;
        reload();
        listener();
      });
    },
  };
}
