/** The entry point for Cloudflare Workers, whose bundler turns an imported file into a module. */

import { initSync } from "../wasm/chatflume.js";
// @ts-expect-error: the file's own types describe an instance.
import module from "../wasm/chatflume_bg.wasm";

initSync({ module });

export * from "./api.js";
