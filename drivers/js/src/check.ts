/** Checks of arguments. No message quotes a value, which could be a token. */

/** The error for an argument `name` that is not what was `wanted`. */
export function wrong(name: string, wanted: string, value: unknown): TypeError {
  const kind = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return new TypeError(`\`${name}\` must be ${wanted} (got ${kind})`);
}

export function checkString(name: string, value: unknown): asserts value is string {
  if (typeof value !== "string") throw wrong(name, "a string", value);
}

/** Passes an absent value. */
export function checkOptional(name: string, value: unknown, type: "string" | "function"): void {
  if (value != null && typeof value !== type) throw wrong(name, `a ${type}`, value);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A misspelt option would otherwise do nothing, and say nothing. */
export function checkOptions(options: unknown, known: readonly string[]): void {
  if (!isObject(options)) throw wrong("options", "an object", options);
  for (const key of Object.keys(options)) {
    if (!known.includes(key)) {
      throw new TypeError(`there is no option \`${key}\`; the options are ${known.join(", ")}`);
    }
  }
}

/** The words of whatever was thrown, with those of its cause. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === "string" ? error : "an unknown error";
  return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
}
