/** All that the package offers. Each entry point loads the WebAssembly in its own way, and exports this. */

export { Bot, type BotOptions, type DeliverOptions } from "./bot.js";
export { render, type SplitOptions, split } from "./channel.js";
export type { Format } from "./chunks.js";
export type { Target, Transport } from "./link.js";
export type { Delivery } from "./reply.js";
export type { Item, Stream } from "./source.js";
export { Turn, type TurnOptions } from "./turn.js";
export type * from "./types.js";
