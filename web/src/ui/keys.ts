/** The keyboard: keys that are held, by their place, and shortcuts, by their letter. */
export class Keys {
  private readonly held = new Set<string>();
  /** A tap can start and end between two frames, and still counts for one. */
  private readonly tapped = new Set<string>();
  private readonly shortcuts = new Map<string, () => void>();

  constructor(canvas: HTMLCanvasElement) {
    addEventListener("keydown", (event) => {
      const { target, key, code } = event;
      if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
      if (target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type === "number")) {
        if (key === "Escape") canvas.focus();
        return;
      }
      // Buttons, sliders and lists have their own uses for these.
      const isForControl = /^(Arrow|Page|Enter|NumpadEnter|Space|Home|End)/.test(code);
      if (isForControl && target !== canvas && target !== document.body) return;
      this.held.add(code);
      this.tapped.add(code);
      const shortcut = this.shortcuts.get(key.toLowerCase());
      if (shortcut || isForControl) event.preventDefault();
      if (!event.repeat) shortcut?.();
    });
    addEventListener("keyup", ({ code }) => this.held.delete(code));
    addEventListener("blur", () => this.held.clear());
  }

  /** `key` is the lower-case name of a key, such as `f` or `escape`. */
  on(key: string, action: () => void): void {
    this.shortcuts.set(key, action);
  }

  isDown(...codes: string[]): boolean {
    return codes.some((code) => this.held.has(code) || this.tapped.has(code));
  }

  /** 1, -1 or 0. */
  axis(positive: string, negative: string): number {
    return Number(this.isDown(positive)) - Number(this.isDown(negative));
  }

  endFrame(): void {
    this.tapped.clear();
  }
}
