/** The shapes of the line protocol: what a turn is told, and what it asks for. */

/** An id from a platform or a model. One above 2^53, as Discord's are, must be a string. */
export type Id = string | number;

/** A platform whose limits and dialect are built in. */
export type Channel =
  | "telegram"
  | "discord"
  | "slack"
  | "mattermost"
  | "matrix"
  | "msteams"
  | "whatsapp"
  | "signal"
  | "imessage"
  | "irc";

/** How replies are delivered on one channel. */
export interface ChannelOptions {
  /** The platform. */
  channel: Channel;
  /** Any part of the crate's settings, laid over those of `config` or the channel's defaults. */
  settings?: object;
  /** An object shaped like an `openclaw.json`. */
  config?: object;
  /** The account in `config`. */
  account?: string;
  /** The agent in `config`. */
  agent?: string;
}

/** What differs from one reply to the next. */
export interface Context {
  /** The chat, whose rate budget the reply keeps. */
  chat?: Id;
  /** The message that is being answered. */
  reply_to?: Id;
  /** The chat has more people in it than one. */
  group?: boolean;
  /** The answer goes into a thread. */
  thread?: boolean;
  /** Turns in different threads of a chat do not wait for each other. It implies `thread`. */
  thread_id?: Id;
  /** The reader selected a quote, which the answer must carry. */
  quote?: boolean;
  /** The reader has asked to see the model's reasoning. */
  reasoning?: boolean;
  /** The reply answers several messages at once. */
  batched?: boolean;
  /** The folders whose files the model may name in a `MEDIA:` line. */
  media_roots?: string[];
  /** Decides pauses and idempotency keys. Leave it random: a platform drops a key that it has seen. */
  seed?: number;
}

/** Something that happened in the model's run. */
export type ModelEvent =
  | { type: "text_delta" | "text_snapshot" | "reasoning_delta"; text: string }
  | { type: "text_end" | "message_end" | "abort" }
  | {
      type: "tool";
      id: Id;
      name: string;
      state: "started" | "done" | "failed";
      detail?: string;
      command?: string;
    }
  | { type: "media"; url: string; voice?: boolean }
  | { type: "notice"; text: string; kind: "tool_summary" | "approval" }
  | { type: "finish"; text?: string; media?: string[]; error?: string; reply_to?: Id };

/** How a call went. `unknown` means that it may have been carried out, and `not_sent` that it was not. */
export type Outcome =
  | { result: "ok"; message?: Id }
  | { result: "rate_limited"; retry_after_ms?: number }
  | {
      result:
        | "not_sent"
        | "unknown"
        | "gone"
        | "too_long"
        | "bad_markup"
        | "rejected"
        | "fatal"
        | "stopped";
    };

/** What a turn is told. */
export type Event = ModelEvent | ({ type: "outcome"; op: number } & Outcome) | { type: "tick" };

/** A message in a platform's own form. */
export interface Rendered {
  /** What the platform receives and counts. */
  text: string;
  /** The formatting of `text` for Telegram and Signal, in the shape of Telegram's `MessageEntity`. */
  entities?: {
    type: "bold" | "italic" | "strikethrough" | "code" | "pre" | "text_link" | "blockquote";
    offset: number;
    length: number;
    language?: string;
    url?: string;
  }[];
  /** The same message for Telegram's HTML mode, or as Matrix's `formatted_body`. */
  html?: string;
}

interface Text {
  op: number;
  /** Markdown. For a stream, only what is new. */
  text: string;
  /** The platform's own form of it, where `render` is on. */
  rendered?: Rendered;
}

interface Post extends Text {
  /** The same on each retry: pass it wherever the platform takes an idempotency key. */
  key: string;
  /** It should notify nobody. */
  silent?: boolean;
  /** Its markup was refused, so send it without parsing. */
  plain?: boolean;
}

/** A call to the platform. Each that has an `op` wants an {@link Outcome}. */
export type Call =
  | ({
      type: "send";
      role: "block" | "preview" | "status" | "final" | "notice" | "error";
      reply_to?: string;
    } & Post)
  | { type: "send_media"; op: number; key: string; url: string; voice?: boolean; reply_to?: string }
  | ({ type: "edit"; message: string; final: boolean } & Post)
  | { type: "delete"; op: number; message: string }
  | ({ type: "stream_start"; status?: string; reply_to?: string } & Text)
  | ({
      type: "stream_append" | "stream_stop";
      message: string;
      full?: string;
      sequence?: number;
    } & Text)
  | { type: "stream_status"; op: number; message: string; status: string; sequence?: number }
  | { type: "typing" };

/** What a turn asks for. `done` is the last. */
export type Action = Call | { type: "done"; report: Report };

/** How a turn went. */
export interface Report {
  /** All the text and attachments that the turn was given are in the chat. */
  delivered: boolean;
  /** The ids of the messages that stay, from the top down. */
  messages: string[];
  /** The text that is not known to be in the chat. */
  undelivered: string;
  /** The attachments that are not known to be in the chat. */
  undelivered_media: string[];
  /** How many sends may have left a copy that the turn does not know of. */
  uncertain: number;
  /** The ids of drafts that are still in the chat and should not be. */
  leftover: string[];
  /** The answer changed after a part of it was posted, so the chat also holds the old words. */
  revised: boolean;
  /** A reasoning tag was never closed, so the rest of its message stayed hidden. */
  open_reasoning: boolean;
  /** The attachments that the model named and may not send. */
  refused_media: string[];
  /** How many bytes of text came after the limit on a reply's size, and were dropped. */
  refused_bytes: number;
}
