// Messages, and the progress of long work.

import { element, node, span } from "./dom";
import { message } from "./messages";

type Severity = "error" | "warning";

const MAX_SHOWN = 3;

/** Shows messages on one card until it is dismissed. */
export function notify(severity: Severity, ...messages: string[]): void {
  if (messages.length === 0) return;
  const text = element("div", { className: "stack" }, ...messages.map((each) => element("p", {}, ...message(each))));
  const notices = node("notices");
  const dismiss = element("button", { className: "icon", ariaLabel: "Dismiss", onclick: () => notice.remove() }, "×");
  const role = severity === "error" ? "alert" : "status";
  const notice = element("div", { className: `card notice ${severity}`, role }, text, dismiss);
  notices.append(notice);
  if (notices.children.length > MAX_SHOWN) notices.firstElementChild?.remove();
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function report(error: unknown): void {
  notify("error", messageOf(error));
}

export function clearNotices(): void {
  node("notices").replaceChildren();
}

/** A row that shows what a job is doing, which of its steps that is, and for how long it has run. */
export class Progress {
  private readonly label = span("label");
  private readonly time = span("muted");
  private readonly bar = element("progress");
  private readonly row: HTMLElement;
  private readonly timer: number;
  private stepsBegun = 0;

  constructor(steps: number, cancel?: () => void) {
    const cancelButton = cancel && element("button", { onclick: cancel }, "Cancel");
    this.bar.max = steps;
    this.row = element("div", { className: "card job", role: "status" }, this.label, this.time, cancelButton, this.bar);
    node("jobs").append(this.row);
    const start = performance.now();
    this.timer = window.setInterval(() => {
      this.time.textContent = `${Math.round((performance.now() - start) / 1000)} s`;
    }, 1000);
  }

  step(label: string): void {
    this.label.textContent = `${label}…`;
    this.bar.ariaLabel = label;
    this.bar.value = this.stepsBegun + 0.5;
    this.stepsBegun += 1;
  }

  end(): void {
    clearInterval(this.timer);
    this.row.remove();
  }
}
