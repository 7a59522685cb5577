/** The entry point for Cloudflare Workers, which compile WebAssembly only when it is imported. */

import { initSync } from "../wasm/chatflume.js";
import module from "../wasm/chatflume_bg.wasm";

initSync({ module });

export * from "./api.js";
