/** The entry point for Node, which has files. */

import { readFileSync } from "node:fs";
import { initSync } from "../wasm/chatflume.js";
import { useFiles } from "./attachments.js";
import { files } from "./files.js";

initSync({ module: readFileSync(new URL("../wasm/chatflume_bg.wasm", import.meta.url)) });
useFiles(files);

export * from "./api.js";
