import type { Finding } from "#engine";

import { stem } from "../engine/files";
import { button, input, save } from "../ui/dom";
import { report } from "../ui/notices";

/** The places that the author has marked as intended, as the text of the file that `kcol check` reads. */
export class Marks {
  text = "";
  private course = "";

  constructor(private readonly onChange: () => void) {
    const picker = input("marks-picker");
    button("marks-open").onclick = () => picker.click();
    picker.onchange = () => {
      picker.files?.[0]?.text().then((text) => this.change(text), report);
      picker.value = "";
    };
    button("marks-download").onclick = () => save(`${this.course}.intended.csv`, new TextEncoder().encode(this.text));
    button("marks-clear").onclick = () => this.change("");
  }

  /** Keeps the marks through a build or a fix, which keep the file's stem, and drops them for another course. */
  follow(fileName: string): void {
    if (stem(fileName) !== this.course) this.text = "";
    this.course = stem(fileName);
    button("marks-download").hidden = button("marks-clear").hidden = this.text === "";
  }

  add({ kind, position }: Finding): void {
    const rows = this.text.trimEnd() || "kind,x,y,z";
    this.change(`${rows}\n${[kind, ...position.map(Math.round)].join()}\n`);
  }

  private change(text: string): void {
    this.text = text;
    this.onChange();
  }
}
