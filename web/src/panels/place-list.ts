import type { Finding, Place } from "#engine";

import { toVector3 } from "../course";
import { capitalized, coordinates, count, element, fill, plural, span } from "../ui/dom";
import { sentence } from "../ui/messages";

export interface FindingActions {
  show: (place: Place, finding: Finding) => void;
  inspect: (finding: Finding) => void;
  probe: (finding: Finding) => void;
  mark: (finding: Finding) => void;
  isInKmp: (finding: Finding) => boolean;
}

/** Whether `kcol check` prints it by default: it is an error or a kart meets it, and it is not intended. */
export const isPressing = (place: Place): boolean => !place.intended && (place.reachable || place.severity === "error");

export const kindInWords = (kind: string): string => kind.replaceAll("_", " ");

/** The check's places, under a heading for each kind. The chosen one opens to show its findings one by one. */
export class PlaceList {
  private readonly rows = new Map<Place, HTMLButtonElement>();
  private readonly detail = element("div", { className: "finding" });
  private chosen: Place | undefined;

  constructor(
    private readonly container: HTMLElement,
    private readonly actions: FindingActions,
  ) {
    container.onkeydown = (event) => {
      const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
      if (step === 0) return;
      event.preventDefault();
      this.chooseNext(step);
    };
  }

  fill(places: Place[]): void {
    this.rows.clear();
    this.chosen = undefined;
    const groups = new Map<string, [Place, ...Place[]]>();
    for (const place of places) {
      const key = [place.findings[0].kind, place.findings[0].severity, place.reachable, place.intended].join();
      if (!groups.get(key)?.push(place)) groups.set(key, [place]);
    }
    fill(this.container, ...[...groups.values()].map((group) => this.section(group, groups.size === 1)));
  }

  chooseNext(step = 1): void {
    const places = [...this.rows.keys()];
    const index = this.chosen ? places.indexOf(this.chosen) + step : 0;
    const place = places.at(index % places.length);
    if (place) this.choose(place);
  }

  choose(place: Place): void {
    const row = this.rows.get(place);
    if (!row) return;
    if (this.chosen) this.rows.get(this.chosen)?.removeAttribute("aria-current");
    this.chosen = place;
    row.ariaCurrent = "true";
    row.closest("details")?.setAttribute("open", "");
    row.after(this.detail);
    this.showFinding(place, 0);
    row.focus();
    this.detail.scrollIntoView({ block: "nearest" });
  }

  private section(places: [Place, ...Place[]], open: boolean): HTMLElement {
    const { kind, severity } = places[0].findings[0];
    const mark = span(`mark ${isPressing(places[0]) ? severity : "unreached"}`);
    const title = span("name", capitalized(kindInWords(kind)), severity === "error" && span("error", " error"));
    const size = plural(places.length, places[0].intended ? "intended place" : "place");
    const summary = element("summary", {}, mark, title, span("muted", size));
    const section = element("details", { open }, summary);
    for (const place of places) {
      const [first] = place.findings;
      const name = this.actions.isInKmp(first) ? undefined : first.name;
      const where = span("name", name ?? coordinates(toVector3(first.position), 0));
      const size = span("muted", plural(place.findings.length, "finding"));
      const row = element("button", { className: "place", onclick: () => this.choose(place) }, where, size);
      this.rows.set(place, row);
      section.append(row);
    }
    return section;
  }

  private showFinding(place: Place, index: number): void {
    const { findings } = place;
    const finding = findings[index] ?? findings[0];
    const action = (label: string, onclick: () => void) => element("button", { onclick }, label);
    const next = action(`${count(index + 1)} of ${count(findings.length)} ›`, () => {
      this.showFinding(place, (index + 1) % findings.length);
      this.detail.querySelector<HTMLElement>(".row button:last-child")?.focus();
    });
    next.title = "Show the next finding of this place";
    fill(
      this.detail,
      element("p", {}, ...sentence(finding.message)),
      element("p", { className: "muted" }, ...sentence(finding.cure)),
      element(
        "div",
        { className: "row" },
        action(this.actions.isInKmp(finding) ? "Nearest floor" : `Prism ${finding.prism}`, () =>
          this.actions.inspect(finding),
        ),
        finding.radius !== undefined && action("Probe it", () => this.actions.probe(finding)),
        !place.intended && action("Mark as intended", () => this.actions.mark(finding)),
        findings.length > 1 && next,
      ),
    );
    this.actions.show(place, finding);
  }
}
