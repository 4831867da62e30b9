// Checks of what the user gives. WebAssembly would take nearly anything for a number or an array, and answer wrongly.

/** A value's built-in type. Unlike `instanceof`, this knows those of another realm, such as a frame or jsdom. */
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value) && value.length <= 4) return `[${value.map((item) => describeItem(item)).join(", ")}]`;
  return `of type ${(value.constructor as { name: string } | undefined)?.name ?? "Object"}`;
}

const describeItem = (item: unknown): string => (Array.isArray(item) ? "[…]" : describe(item));

/** Refuses the argument or field `name`. */
export function wrong(name: string, value: unknown, wanted: string): never {
  throw new TypeError(`\`${name}\` is ${describe(value)}; give ${wanted}`);
}

/** Checks that the argument `name` is of a class, which is `wanted` in words. */
export function instance<T>(name: string, value: T, type: abstract new (...args: never) => unknown, wanted: string): T {
  return value instanceof type ? value : wrong(name, value, wanted);
}

export const number = (name: string, value: unknown): number =>
  typeof value === "number" ? value : wrong(name, value, "a number");

export const text = (name: string, value: unknown): string =>
  typeof value === "string" ? value : wrong(name, value, "a string");

export const flag = (name: string, value: unknown): boolean =>
  value === undefined || typeof value === "boolean" ? value === true : wrong(name, value, "true or false");

export const callback = <T>(name: string, value: T): T =>
  typeof value === "function" ? value : wrong(name, value, "a function");

export function wholeNumber(name: string, value: unknown, max: number): number {
  const isValid = typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= max;
  return isValid ? value : wrong(name, value, `a whole number from 0 to ${max}`);
}

/** Checks that `options` is left out, or is an object with only these keys. */
export function known<T extends object | undefined>(options: T, keys: readonly (keyof NonNullable<T>)[]): T {
  const given: unknown = options;
  if (given === undefined) return options;
  if (typeof given !== "object" || given === null || Array.isArray(given) || ArrayBuffer.isView(given)) {
    wrong("options", given, `an object with some of: ${keys.join(", ")}`);
  }
  for (const key in given) {
    if (!(keys as readonly unknown[]).includes(key)) {
      throw new TypeError(`there is no option \`${key}\`; choose from: ${keys.join(", ")}`);
    }
  }
  return options;
}

/** A flat array of numbers. */
export type Floats = Float32Array | Float64Array | readonly number[];

export function floats(name: string, value: unknown): Float32Array {
  if (value instanceof Float32Array) return value;
  if (Array.isArray(value)) return Float32Array.from(value, (item, index) => number(`${name}[${index}]`, item));
  if (/^Float\d+Array$/.test(tagOf(value))) return new Float32Array(value as Float32Array);
  // An array of integers is most likely a quantised geometry's, whose numbers are not its coordinates.
  return wrong(name, value, "a Float32Array or a flat array of numbers. For a three.js geometry, use `Mesh.fromThree`");
}

export function wholeNumbers(name: string, value: unknown, max: number): number[] {
  const isList = Array.isArray(value) || (ArrayBuffer.isView(value) && tagOf(value) !== "DataView");
  if (!isList) wrong(name, value, "a typed array or a flat array of whole numbers");
  const each = `an item of ${name}`;
  return Array.from(value as ArrayLike<unknown>, (item) => wholeNumber(each, item, max));
}

export function bytes(name: string, value: unknown): Uint8Array {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (tagOf(value).endsWith("ArrayBuffer")) return new Uint8Array(value as ArrayBuffer);
  return wrong(name, value, "a Uint8Array or an ArrayBuffer");
}
