import { node } from "./dom";

export const TABS = ["view", "check", "build", "probe", "race"] as const;
export type Tab = (typeof TABS)[number];

/** The panel's tabs. The arrow keys move between them. */
export class Tabs {
  private selected: Tab = "race";
  private readonly listeners: (() => void)[] = [];

  constructor() {
    TABS.forEach((tab, index) => {
      node(`${tab}-tab`).onclick = () => this.select(tab);
      node(`${tab}-tab`).onkeydown = ({ key }) => {
        const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
        if (step === 0) return;
        this.select(TABS.at((index + step) % TABS.length) ?? tab);
        node(`${this.selected}-tab`).focus();
      };
    });
    this.select(this.selected);
  }

  get current(): Tab {
    return this.selected;
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  select(selected: Tab): void {
    this.selected = selected;
    for (const tab of TABS) {
      node(`${tab}-tab`).ariaSelected = String(tab === selected);
      node(`${tab}-tab`).tabIndex = tab === selected ? 0 : -1;
      node(`${tab}-panel`).hidden = tab !== selected;
    }
    for (const listener of this.listeners) listener();
  }
}
