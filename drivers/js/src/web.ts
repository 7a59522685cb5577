/** The entry point for browsers and their workers, which fetch the WebAssembly beside the module. */

import init from "../wasm/chatflume.js";

await init();

export * from "./api.js";
