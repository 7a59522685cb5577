/** Bubbles and calls as elements. Text is only ever set as text. */

import type { Call, Outcome, Rendered } from "../dist/types.js";

export interface Bubble {
  id: string;
  media: string | null;
  shown: Rendered;
  edits: number;
  streaming: boolean;
}
export interface Row {
  at: number;
  action: Call;
  outcome: Outcome | null;
  fault: string | null;
}

const TAGS = {
  bold: "b",
  italic: "i",
  strikethrough: "s",
  code: "code",
  pre: "code",
  text_link: "u",
  blockquote: "q",
};

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Entities are sorted by offset, with the outer one first. */
function formatted({ text, entities = [] }: Rendered): (Node | string)[] {
  let next = 0;
  const range = (start: number, end: number) => {
    const nodes: (Node | string)[] = [];
    let at = start;
    for (let entity = entities[next]; entity && entity.offset < end; entity = entities[next]) {
      next++;
      nodes.push(text.slice(at, entity.offset));
      at = entity.offset + entity.length;
      nodes.push(element(TAGS[entity.type], entity.type, ...range(entity.offset, at)));
    }
    return [...nodes, text.slice(at, end)];
  };
  return range(0, text.length);
}

export function bubble({ id, media, shown, edits, streaming }: Bubble): HTMLElement {
  const note = `#${id}${edits ? " · edited" : ""}${streaming ? " · streaming" : ""}`;
  return element(
    "li",
    "",
    ...(media ? [`📎 ${media}`] : formatted(shown)),
    element("small", "", note),
  );
}

export function row({ at, action, outcome, fault }: Row): HTMLElement {
  const result = outcome?.result ?? ("op" in action ? "no answer" : "");
  return element(
    "li",
    "",
    element("span", "", `${(at / 1000).toFixed(2)} s`),
    element("b", "", "message" in action ? `${action.type} #${action.message}` : action.type),
    element("span", fault ? "fault" : "", fault ? `${fault} → ${result}` : result),
    element("code", "", "text" in action ? action.text.replace(/^.+(.{40})$/su, "…$1") : ""),
  );
}
