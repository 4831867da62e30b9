import { Box3, type Vector2, Vector3 } from "three";

import type { CheckReport, Finding, Place } from "#engine";

import { toVector3 } from "../course";
import { Job } from "../engine/job";
import type { Made } from "../project/make";
import type { Marks } from "../project/project";
import type { Workspace } from "../project/workspace";
import { Overlay, themeColor } from "../scene/overlay";
import { button, fill, input, node, plural } from "../ui/dom";
import { message, warningsIn } from "../ui/messages";
import { messageOf } from "../ui/notices";
import type { Viewer } from "../viewer";
import type { FaceCard } from "./face";
import { addMark, connectMarks } from "./marks";
import { PlaceList, isPressing } from "./place-list";
import type { Probe } from "./probe";

/** The least and the most distance from which a place is shown, in Mario Kart Wii's units. */
const MIN_DISTANCE = 2200;
const MAX_DISTANCE = 20_000;
/** About the width of a road, which a checkpoint spans. */
const KMP_FAULT_SIZE = 5000;
const MARKER_SIZE = 15;

const positionOf = ({ findings }: Place): Vector3 => toVector3(findings[0].position);

/** A KCL has no names, so a model's are carried over to the findings of the file that was built from it. */
function nameFindings({ places }: CheckReport, { source, built }: Made): void {
  for (const finding of places.flatMap((place) => place.findings)) {
    const index = built?.nameIndices[finding.prism];
    if (index !== undefined) finding.name = source.names[index]?.label;
  }
}

/** Checks each course in a worker of its own, and shows what is found, in a list and on the course. */
export class CheckPanel {
  private readonly markers: Overlay;
  private readonly highlight: Overlay;
  private readonly list: PlaceList;
  private report: CheckReport | undefined;
  private listed: Place[] = [];
  private job: Job | undefined;
  private checked: { made: Made; marks: Marks | undefined } | undefined;

  constructor(
    private readonly viewer: Viewer,
    workspace: Workspace,
    faceCard: FaceCard,
    probe: Probe,
  ) {
    this.markers = new Overlay(viewer.stage);
    this.highlight = new Overlay(viewer.stage);
    connectMarks(workspace);
    this.list = new PlaceList(node("check-list"), {
      show: (place, finding) => this.show(place, finding),
      inspect: ({ prism }) => faceCard.select(prism),
      probe: ({ position, radius, previous }) =>
        probe.reproduce(toVector3(position), radius ?? 0, previous && toVector3(previous)),
      mark: (finding) => addMark(workspace, finding),
      isInKmp: (finding) => this.isInKmp(finding),
    });
    const showOverlays = () => (this.markers.isVisible = this.highlight.isVisible = this.isActive);
    showOverlays();
    viewer.tabs.onChange(showOverlays);
    workspace.onChange(() => {
      const { made, project } = workspace.shown ?? {};
      const isChecked = made === this.checked?.made && project?.marks === this.checked?.marks;
      if (made && !isChecked) void this.check(made, project?.marks);
    });
    input("check-all").onchange = () => this.fillList();
    button("check-again").onclick = () => this.checked && void this.check(this.checked.made, this.checked.marks);
    viewer.keys.on("n", () => {
      viewer.tabs.select("check");
      this.list.chooseNext();
    });
  }

  private get isActive(): boolean {
    return this.viewer.tabs.current === "check";
  }

  /** Chooses the place whose marker is at a point of the window, and returns whether there is one. */
  chooseMarkerAt(point: Vector2): boolean {
    const distance = (place: Place) => this.viewer.stage.toWindow(positionOf(place))?.distanceTo(point) ?? Infinity;
    const near = this.isActive ? this.listed.filter((place) => distance(place) < MARKER_SIZE / 1.5) : [];
    const [nearest] = near.sort((a, b) => distance(a) - distance(b));
    if (nearest) this.list.choose(nearest);
    return nearest !== undefined;
  }

  private isInKmp({ kind }: Finding): boolean {
    return this.viewer.course?.data.kindsInKmp.includes(kind) === true;
  }

  private async check(made: Made, marks: Marks | undefined): Promise<void> {
    const { course } = made;
    this.job?.end();
    const job = (this.job = new Job(2, () => this.setStatus("The check was cancelled.", true)));
    this.checked = { made, marks };
    this.report = undefined;
    this.fillList();
    this.setStatus("Checking…", false);
    try {
      job.step("Preparing the check");
      await job.engine.start();
      await job.engine.api.open(course.files);
      job.step(`Checking ${course.files.path}`);
      this.report = await job.engine.api.check(marks?.bytes);
      nameFindings(this.report, made);
      this.fillList();
    } catch (error) {
      this.setStatus(messageOf(error), true);
    }
    job.end();
  }

  private setStatus(text: string, offersRetry: boolean): void {
    fill(node("check-summary"), ...message(text));
    button("check-again").hidden = !offersRetry;
  }

  private fillList(): void {
    const { places = [], warnings = [] } = this.report ?? {};
    const pressing = places.filter(isPressing);
    const errors = pressing.filter(({ findings }) => findings[0].severity === "error");
    const others = places.length - pressing.length;
    this.listed = input("check-all").checked ? places : pressing;
    this.list.fill(this.listed);
    this.highlight.clear();
    this.markers.clear();
    const mark = (color: string, size: number, isOfSort: (place: Place) => boolean) =>
      this.markers.dots(this.listed.filter(isOfSort).map(positionOf), themeColor(color), size);
    mark("muted", MARKER_SIZE - 6, (place) => !isPressing(place));
    mark("warning", MARKER_SIZE, (place) => isPressing(place) && place.findings[0].severity === "warning");
    mark("error", MARKER_SIZE, (place) => errors.includes(place));

    const badge = node("check-badge");
    badge.hidden = pressing.length === 0;
    badge.textContent = pressing.length > 99 ? "99+" : String(pressing.length);
    badge.className = errors.length > 0 ? "badge error" : "badge warning";
    node("check-others").hidden = others === 0;
    const orIntended = places.some(({ intended }) => intended) ? ", or marked as intended" : "";
    node("check-others-label").textContent = `List the ${plural(others, "place")} where no kart goes${orIntended}`;
    fill(node("check-warnings"), ...warningsIn(warnings));
    if (!this.report) return;
    const withErrors = errors.length > 0 ? `${errors.length} with errors` : "none with an error";
    const found = `${plural(pressing.length, "place")} to look at, ${withErrors}. Choose one to fly there.`;
    const clean = others > 0 ? "Nothing is wrong where karts go." : "Nothing was found wrong.";
    const { types, dialect = "wii" } = this.checked?.made.course.data ?? {};
    const lacksKmp = types !== undefined && dialect === "wii" && !this.report.usedKmp;
    const limit = lacksKmp ? " With no KMP, the lap was not checked, and karts start on every road." : "";
    this.setStatus((pressing.length > 0 ? found : clean) + limit, false);
  }

  private show(place: Place, finding: Finding): void {
    const { course, camera } = this.viewer;
    if (!course) return;
    const color = themeColor(finding.severity);
    const center = toVector3(finding.position);
    // A fault of the KMP names the nearest floor, with which nothing is wrong.
    const faulty: Finding[] = this.isInKmp(finding) ? [] : place.findings;
    const others = faulty.filter((other) => other !== finding).map(({ prism }) => prism);
    const faces = course.faces(faulty.includes(finding) ? [finding.prism] : []);
    this.highlight.clear();
    this.highlight.faces(course.faces(others), color, { opacity: 0.14, width: 1 });
    this.highlight.faces(course.faces(finding.floor === undefined ? [] : [finding.floor]), themeColor("leaf"));
    this.highlight.faces(faces, color, { opacity: 0.45, width: 2.5 });
    if (faulty.length === 0) this.highlight.dots([center], color, 1.5 * MARKER_SIZE);
    if (finding.radius) this.highlight.sphere(center, finding.radius, themeColor("selected"));
    if (finding.previous) {
      this.highlight.arrow(toVector3(finding.previous), center, themeColor("push"), (finding.radius ?? 0) / 2);
    }
    const around = new Box3().setFromPoints([center, ...faces.flatMap((face) => face.corners)]);
    // A sphere is what there is to see, however large the face is.
    const size = faces.length > 0 ? around.getSize(new Vector3()).length() : KMP_FAULT_SIZE * course.scale;
    const wanted = finding.radius ? 16 * finding.radius : 2 * size;
    const least = (finding.radius ? MIN_DISTANCE / 2 : MIN_DISTANCE) * course.scale;
    camera.flyTo(camera.closeUp(center, Math.min(Math.max(wanted, least), MAX_DISTANCE * course.scale)));
  }
}
