// Builds the package into dist/ and wasm/, and the playground into site/.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

process.chdir(import.meta.dirname);
const run = (command, ...args) => execFileSync(command, args, { stdio: "inherit" });
const TARGET = "wasm32-unknown-unknown";

process.env.CARGO_ENCODED_RUSTFLAGS = [
  "-Ctarget-feature=+simd128",
  // A build for size leaves this pass out.
  "-Cpasses=loop-vectorize",
  // Panic messages would otherwise carry the paths of the machine that built the package.
  `--remap-path-prefix=${homedir()}=~`,
  `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
  `--remap-path-prefix=${resolve("../..")}=chatflume`,
].join("\x1f");

for (const folder of ["dist", "wasm", "site"]) rmSync(folder, { recursive: true, force: true });
run("cargo", "build", "--locked", "--release", "--target", TARGET, "--target-dir", "target");
for (const [crate, folder, name] of [
  ["chatflume_binding", "wasm", "chatflume"],
  ["chatflume_simulator", "playground/wasm", "simulator"],
]) {
  const flags = ["--target=web", "--remove-name-section", "--remove-producers-section"];
  const built = `target/${TARGET}/release/${crate}.wasm`;
  run("wasm-bindgen", ...flags, "--out-dir", folder, "--out-name", name, built);
}
for (const project of [".", "playground"])
  run(process.execPath, "node_modules/typescript/bin/tsc", "-p", project);
for (const file of ["index.html", "style.css", "wasm"])
  cpSync(`playground/${file}`, `site/${file}`, { recursive: true });
cpSync("../../LICENSE", "LICENSE");
