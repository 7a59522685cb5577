/** Settings, resolved once for each set of options, and what needs nothing else. */

import { Channel } from "../wasm/chatflume.js";
import { checkOptions, checkString } from "./check.js";
import type { ChannelOptions, Rendered } from "./types.js";
import { toJson } from "./unicode.js";

export const CHANNEL_KEYS = ["channel", "settings", "config", "account", "agent"];
const SPLIT_KEYS = [...CHANNEL_KEYS, "max", "render"];

/** How many sets of settings are kept, at about a kilobyte each beside their keys. */
const MAX_RESOLVED = 32;
const resolved = new Map<string, Channel>();

/** A snapshot of the options that decide the settings. */
export function channelKey(options: Partial<ChannelOptions>): string {
  const { channel, settings, config, account, agent } = options;
  return toJson({ channel, settings, config, account, agent });
}

/** The settings for a key. Use them at once: a later call may free them. */
export function resolve(key: string): Channel {
  let channel = resolved.get(key);
  if (channel) return channel;
  channel = new Channel(key);
  if (resolved.size === MAX_RESOLVED) {
    for (const old of resolved.values()) old.free();
    resolved.clear();
  }
  resolved.set(key, channel);
  return channel;
}

/** The limits of a message. Without a channel, the unit is UTF-16 and there is no line cap. */
export interface SplitOptions extends Partial<ChannelOptions> {
  /** The longest message: the channel's by default, or 4000. The platform's maximum still holds. */
  max?: number;
  /** Each message keeps the limit after {@link render}, too. */
  render?: boolean;
}

/** Splits Markdown into messages that fit, and that each read as their part of the whole did. */
export function split(text: string, options: SplitOptions = {}): string[] {
  checkString("text", text);
  checkOptions(options, SPLIT_KEYS);
  const { max } = options;
  if (max != null && !(Number.isInteger(max) && max > 0 && max < 2 ** 32)) {
    throw new RangeError("`max` must be a whole number from 1 to 4294967295");
  }
  return resolve(channelKey(options)).split(text, max, Boolean(options.render));
}

/** Writes one message of Markdown in the platform's own form. */
export function render(markdown: string, options: ChannelOptions): Rendered {
  checkString("markdown", markdown);
  checkOptions(options, CHANNEL_KEYS);
  checkString("channel", options.channel);
  return JSON.parse(resolve(channelKey(options)).render(markdown));
}
