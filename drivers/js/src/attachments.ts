/** Which local files a reply may send. */

import type { ModelEvent } from "./types.js";

/** What an entry point supplies, if its host has a file system. */
export interface Files {
  /** The path with its links resolved. With `roots`, it throws unless that is under one of them. */
  locate(path: string, roots?: readonly string[]): Promise<string>;
  read(located: string): Promise<Uint8Array>;
}

let files: Files | undefined;

export function useFiles(host: Files): void {
  files = host;
}

function fileSystem(): Files {
  if (!files) throw new Error("there is no file system here");
  return files;
}

/** The turn judges a path by its name alone, so a link could still lead out of the roots. */
export class Attachments {
  readonly #roots: readonly string[];
  /** What the host has named, which may lie anywhere. */
  readonly #trusted = new Set<string>();

  constructor(roots: readonly string[]) {
    this.#roots = roots.filter((root) => root.trim() !== "");
  }

  /** Takes each event that the turn has accepted. */
  observe(event: ModelEvent): void {
    if (event.type === "media") this.#trusted.add(event.url.trim());
    if (event.type === "finish") for (const url of event.media ?? []) this.#trusted.add(url.trim());
  }

  /** `url`, or where it really leads if it is a path that the model named. */
  async vet(url: string): Promise<string> {
    if (this.#trusted.has(url) || /^https:\/\//i.test(url)) return url;
    return fileSystem().locate(url, this.#roots);
  }

  /** The contents of an attachment that is not on the web. */
  async read(url: string): Promise<Uint8Array> {
    const isTrusted = this.#trusted.has(url);
    if (isTrusted && url.startsWith("data:")) {
      return new Uint8Array(await (await fetch(url)).arrayBuffer());
    }
    const host = fileSystem();
    return host.read(await host.locate(url, isTrusted ? undefined : this.#roots));
  }
}
