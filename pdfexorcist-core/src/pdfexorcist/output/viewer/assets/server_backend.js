// The backend of `pdfexorcist review`. URLs are relative, so they keep the token in the path.

import { decodePage } from "./page_data.js";
import { settings } from "./settings.js";

const POLL_INTERVAL_MS = 700;

/** The server refused the request; repeating it unchanged may not help. */
class RequestError extends Error {}

async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response;
  const { cause = response.statusText, fix = "" } = await response.json().catch(() => ({}));
  throw new RequestError(`${cause} ${fix}`.trim());
}

const getJson = async (path) => (await request(path)).json();

export function createServerBackend() {
  let version = null;
  return {
    formats: ["tsv", ...settings.formats],
    getImageUrl: (index, number) => `api/documents/${index}/pages/${number}/image`,
    getSummary: (index) => getJson(`documents/${index}`),
    search: (query) => getJson(`search?${new URLSearchParams({ query })}`),
    exportRecipe: async (index) => (await request(`documents/${index}/recipe`)).blob(),

    async getDocuments() {
      const workspace = await getJson("documents");
      version = workspace.version;
      return workspace.documents;
    },

    async getPage(index, number) {
      const payload = await getJson(`documents/${index}/pages/${number}`);
      return decodePage(payload, payload.id_prefix);
    },

    async saveChanges(index, changes) {
      const headers = { "Content-Type": "application/json" };
      await request(`documents/${index}/decisions`, {
        method: "POST",
        headers,
        body: JSON.stringify(changes),
      });
    },

    async exportTable(index, page, table, format) {
      return (
        await request(`documents/${index}/pages/${page}/tables/${table.index}/${format}`)
      ).blob();
    },

    /** Calls `listener` when the server has read more pages or checked more totals. */
    async watch(listener) {
      while (true) {
        await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
        const latest = await getJson("version").catch(() => version);
        if (latest !== version) await listener();
      }
    },
  };
}
