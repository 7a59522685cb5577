/** Plays the form's reply on the real clock. */

import { bubble, row } from "./view.js";
import init, { channels, Playback } from "./wasm/simulator.js";

const find = (selector: string) => document.querySelector(selector) as HTMLElement;
const form = find("form") as HTMLFormElement;
let playback: Playback | undefined;
/** When the playback began. Minus infinity skips to its end. */
let origin = 0;

function play(): void {
  playback?.free();
  playback = undefined;
  for (const id of ["#chat", "#calls", "#report", "#layer"]) find(id).replaceChildren();
  const { faults, seed, thread, tool, ...texts } = Object.fromEntries(new FormData(form));
  const values = {
    ...texts,
    faults: Number(faults),
    seed: Number(seed),
    thread: !!thread,
    tool: !!tool,
  };
  try {
    playback = new Playback(JSON.stringify(values));
  } catch (error) {
    find("#notes").textContent = (error as Error).message;
    return;
  }
  const { layer, findings } = JSON.parse(playback.about());
  find("#layer").textContent = `· ${texts.channel} · ${layer}`;
  find("#notes").textContent = findings.join("\n");
  origin = performance.now();
  show(playback);
}

function show(own: Playback): void {
  if (own !== playback) return;
  const { calls, bubbles, report } = JSON.parse(own.advance(performance.now() - origin));
  if (bubbles) {
    find("#chat").replaceChildren(...bubbles.map(bubble));
    for (const call of calls) find("#calls").append(row(call));
    for (const list of [find("#chat"), find("#calls")]) list.scrollTop = list.scrollHeight;
  }
  if (report) find("#report").textContent = report;
  else requestAnimationFrame(() => show(own));
}

await init();
find("[name=channel]").append(...channels().map((name) => new Option(name)));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  play();
});
find("#skip").addEventListener("click", () => {
  origin = -Infinity;
});
play();
