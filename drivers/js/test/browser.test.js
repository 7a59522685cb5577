import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { test } from "node:test";
import { chromium } from "playwright-core";

const TYPES = {
  html: "text/html",
  css: "text/css",
  js: "text/javascript",
  wasm: "application/wasm",
};

test("the playground plays, and the package runs in a page and a worker", async (t) => {
  const server = createServer(async ({ url }, response) => {
    const body = await readFile(new URL(`..${url}`, import.meta.url)).catch(() => "");
    response.setHeader("content-type", TYPES[url.split(".").pop()] ?? "text/plain").end(body);
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/site/index.html`);
  await page.waitForSelector("#calls li");
  await page.fill("[name=reply]", "**Hi** `<img src=x>`\n\n<script>1</script>");
  await page.click("button:text-is('Play')");
  await page.click("#skip");
  assert.equal(await page.textContent("#report:not(:empty)"), "delivered");
  assert.match(await page.textContent("#chat"), /Hi <img src=x>/);
  assert.equal(await page.locator("main img, main script").count(), 0);
  await page.fill("[name=config]", "{ broken");
  await page.click("button:text-is('Play')");
  assert.match(await page.textContent("#notes"), /line 1/);

  const results = await page.evaluate(async () => {
    const entry = `${location.origin}/dist/web.js`;
    const code = `import { split } from "${entry}"; postMessage(split("a b", { max: 2 }));`;
    const worker = new Worker(URL.createObjectURL(new Blob([code], { type: "text/javascript" })), {
      type: "module",
    });
    const { data } = await new Promise((resolve) => {
      worker.onmessage = worker.onerror = resolve;
    });
    const bot = new (await import(entry)).Bot({
      channel: "irc",
      transport: () => ({ result: "ok", message: 1 }),
    });
    return [data, (await bot.deliver("Hi.", { chat: 1 })).messages];
  });
  assert.deepEqual(results, [["a", "b"], ["1"]]);
});
