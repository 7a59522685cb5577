/** Local files, on Node. */

import { constants, open, realpath } from "node:fs/promises";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Files } from "./attachments.js";

/** Telegram's limit for a bot. An upload is held in memory. */
const MAX_FILE_BYTES = 50_000_000;

export const files: Files = {
  async locate(path, roots) {
    const real = await realpath(/^file:/i.test(path) ? fileURLToPath(path) : path);
    if (!roots) return real;
    for (const root of roots) {
      const base = await realpath(root).catch(() => undefined);
      if (base !== undefined && real.startsWith(join(base, sep))) return real;
    }
    throw new Error("it leads out of `media_roots`");
  },

  async read(located) {
    // A link may have taken its place since it was located, and a pipe would never open.
    const file = await open(
      located,
      constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
    );
    try {
      const stats = await file.stat();
      if (!stats.isFile()) throw new Error("it is not a regular file");
      if (stats.size > MAX_FILE_BYTES) throw new Error(`it is over ${MAX_FILE_BYTES} bytes`);
      return await file.readFile();
    } finally {
      await file.close();
    }
  },
};
