/** The link that sends a wire's requests with `fetch`. It knows nothing of any platform. */

import { Call, type Read, type Wire } from "../wasm/chatflume.js";
import type { Attachments } from "./attachments.js";
import { describe } from "./check.js";
import type { Link } from "./link.js";

/** As much of `fetch` as is used. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

type Step = Call | Read | string;

/** A platform's answer repeats one message at most. */
const MAX_RESPONSE_BYTES = 1024 * 1024;

/** Node's codes for failures that come before the request is written. Browsers give none. */
const BEFORE_SENDING =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|^UNABLE_TO_VERIFY/;

export function httpLink(wire: Wire, fetch: Fetch, attachments: Attachments): Link {
  return {
    async perform(_, polled, signal) {
      let step: Step = wire.start(polled);
      while (typeof step !== "string") {
        step = await (step instanceof Call ? send(step, fetch, signal) : read(step, attachments));
      }
      return JSON.parse(step);
    },
    close: () => wire.free(),
  };
}

async function send(call: Call, fetch: Fetch, signal: AbortSignal): Promise<Step> {
  const [method, url, headers] = JSON.parse(call.head());
  const bytes = call.body() as Uint8Array<ArrayBuffer>;
  const body = bytes.length > 0 ? bytes : undefined;
  try {
    // A redirect would take the token and the text to a server that nobody chose.
    const response = await fetch(url, { method, headers, body, signal, redirect: "manual" });
    const lines = Array.from(response.headers, ([name, value]) => `${name}:${value}`);
    // A browser hides the status of a redirect.
    const status = response.type === "opaqueredirect" ? 302 : response.status;
    return call.respond(status, lines.join("\n"), await readBody(response));
  } catch (error) {
    return call.fail(mayHaveLeft(error), describe(error));
  }
}

function read(file: Read, attachments: Attachments): Promise<Step> {
  return attachments.read(file.path()).then(
    (bytes) => file.supply(bytes),
    (error) => file.refuse(describe(error)),
  );
}

async function readBody(response: Response): Promise<Uint8Array> {
  let size = 0;
  const bound = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, output) {
      size += bytes.length;
      if (size > MAX_RESPONSE_BYTES) throw new Error("the response is over the size limit");
      output.enqueue(bytes);
    },
  });
  return new Uint8Array(await new Response(response.body?.pipeThrough(bound)).arrayBuffer());
}

function mayHaveLeft(error: unknown): boolean {
  const { code, syscall } = Object(Object(error).cause);
  return !(syscall === "connect" || BEFORE_SENDING.test(String(code)));
}
