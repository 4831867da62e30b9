import type { Vector3 } from "three";

export type Child = Node | string | false | undefined;

/** The page's element with this id, which must be of this class. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

export const node = (id: string): HTMLElement => byId(id, HTMLElement);
export const input = (id: string): HTMLInputElement => byId(id, HTMLInputElement);
export const button = (id: string): HTMLButtonElement => byId(id, HTMLButtonElement);

/** A new element. Strings become text and never markup, so names from files are safe here. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

/** Replaces the children of `parent`, leaving out those that are false or undefined. */
export function fill(parent: HTMLElement, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export const span = (className: string, ...children: Child[]): HTMLSpanElement =>
  element("span", { className }, ...children);

export const tableRow = (tag: "th" | "td", ...cells: (Node | string)[]): HTMLElement =>
  element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));

export function swatch([red, green, blue]: number[]): HTMLElement {
  const made = span("swatch");
  made.style.background = `rgb(${red ?? 0} ${green ?? 0} ${blue ?? 0})`;
  return made;
}

/** The children of a `<dl>`. A row with no value is left out. */
export function facts(rows: Record<string, Child>): HTMLElement[] {
  return Object.entries(rows).flatMap(([name, value]) =>
    value ? [element("dt", {}, name), element("dd", {}, value)] : [],
  );
}

/** The value of the checked radio button of a group. */
export const chosen = (name: string): string =>
  document.querySelector<HTMLInputElement>(`input[name="${name}"]:checked`)?.value ?? "";

export function choose(name: string, value: string): void {
  for (const radio of document.querySelectorAll<HTMLInputElement>(`input[name="${name}"]`)) {
    radio.checked = radio.value === value;
  }
}

/** Downloads `bytes` as a file. */
export function save(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes]));
  element("a", { href, download: name }).click();
  // The browser reads the bytes after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const count = (number: number): string => number.toLocaleString("en");
export const plural = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const hex = (number: number): string => `0x${number.toString(16).toUpperCase().padStart(4, "0")}`;
export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const rounded = (number: number, decimals: number): string => String(Number(number.toFixed(decimals)));

/** The fewest digits that read back as the same 32-bit float, as the command prints it. */
export function exactly(number: number): string {
  const tries = Array.from({ length: 9 }, (_, index) => Number(number.toPrecision(index + 1)));
  return String(tries.find((each) => Math.fround(each) === Math.fround(number)) ?? number);
}

export const coordinates = (vector: Vector3, decimals: number): string =>
  [...vector].map((number) => rounded(number, decimals)).join(", ");
