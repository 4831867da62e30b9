/** The places that move the camera, whatever letters they have. */
const MOVING_PLACES = /^Key[WASDQE]$/;
/** Shift goes faster, so both characters of a key that zooms must do so. */
const SAME_AS: Record<string, string> = { "=": "+", _: "-" };
/** The controls that have a use for the arrow keys even after a click. */
const KEEPS_ARROWS = "input[type=range], #check-list *";

/** The keyboard: keys that are held, and shortcuts. A key's name is in lower case, such as `f`, `+` or `arrowup`. */
export class Keys {
  /** The name of each key that is down, by its place, since Shift can change a character before the key comes up. */
  private readonly held = new Map<string, string>();
  /** A tap can start and end between two frames, and still counts for one. */
  private readonly tapped = new Set<string>();
  private readonly shortcuts = new Map<string, () => void>();
  /** Whether the focus is where a click left it. A control then has no claim to the arrow keys. */
  private isFocusFromPointer = false;

  constructor(private readonly canvas: HTMLCanvasElement) {
    addEventListener("pointerdown", () => (this.isFocusFromPointer = true), { capture: true });
    addEventListener("keydown", (event) => this.press(event), { capture: true });
    addEventListener("keyup", ({ code }) => this.held.delete(code));
    addEventListener("blur", () => this.held.clear());
  }

  on(name: string, action: () => void): void {
    this.shortcuts.set(name, action);
  }

  isDown(name: string): boolean {
    return this.tapped.has(name) || [...this.held.values()].includes(name);
  }

  /** 1, -1 or 0. */
  axis(positive: string, negative: string): number {
    return Number(this.isDown(positive)) - Number(this.isDown(negative));
  }

  endFrame(): void {
    this.tapped.clear();
  }

  private press(event: KeyboardEvent): void {
    const { target, key, code } = event;
    if (key === "Tab") this.isFocusFromPointer = false;
    // Windows reports AltGr, which some layouts need for these characters, as Ctrl and Alt.
    const hasModifier = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (hasModifier || document.querySelector("dialog[open]")) return;
    if (target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type === "number")) {
      if (key === "Escape") this.canvas.focus();
      return;
    }
    const isArrow = /^(Arrow|Page)/.test(key);
    // Buttons, sliders and lists have their own uses for these.
    const isForControl = isArrow || ["Enter", " ", "Home", "End"].includes(key);
    if (isForControl && target instanceof HTMLElement && target !== this.canvas && target !== document.body) {
      if (!isArrow || !this.isFocusFromPointer || target.matches(KEEPS_ARROWS)) return;
      event.stopPropagation();
      this.canvas.focus();
    }
    const name = this.nameOf(event);
    this.held.set(code, name);
    this.tapped.add(name);
    const shortcut = this.shortcuts.get(name);
    if (shortcut || isForControl) event.preventDefault();
    if (!event.repeat) shortcut?.();
  }

  /** A key goes by its character if that does something. Digits, moves and other alphabets go by their places. */
  private nameOf({ key, code }: KeyboardEvent): string {
    const typed = SAME_AS[key] ?? key.toLowerCase();
    if (this.shortcuts.has(typed) || typed === "+" || typed === "-") return typed;
    const isLatin = /^[ -~]+$/.test(key) && key !== "Dead";
    const goesByPlace = MOVING_PLACES.test(code) || code.startsWith("Digit") || (code.startsWith("Key") && !isLatin);
    return goesByPlace ? code.slice(-1).toLowerCase() : typed;
  }
}
