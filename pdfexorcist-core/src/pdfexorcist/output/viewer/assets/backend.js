// The source of pages and the destination of decisions. Both backends have the same methods.

import { createOfflineBackend } from "./offline_backend.js";
import { createServerBackend } from "./server_backend.js";
import { isOffline } from "./settings.js";

export const backend = isOffline ? createOfflineBackend() : createServerBackend();
