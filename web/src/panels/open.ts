import demoUrl from "../../../data/demo.kcl?url";
import { OpenCourse } from "../course";
import { Engine, SeveralCourses } from "../engine/engine";
import { type CourseFiles, joinsOpenCourse, readFiles, unusedNames } from "../engine/files";
import { button, byId, element, fill, input, node, plural } from "../ui/dom";
import { Progress, clearNotices, notify, report } from "../ui/notices";
import type { Viewer } from "../viewer";

/** Opens the demo, and files that are picked or dropped. A file that fails leaves the last course on screen. */
export class Opener {
  private cancel: (() => void) | undefined;

  constructor(private readonly viewer: Viewer) {
    const picker = input("file-picker");
    picker.onchange = () => {
      void this.openChosen([...(picker.files ?? [])]);
      // Otherwise the same file could not be chosen again after it was edited.
      picker.value = "";
    };
    button("open").onclick = () => picker.click();
    button("demo").onclick = () => this.openDemo();
    viewer.keys.on("o", () => picker.click());

    const dropZone = node("drop-zone");
    addEventListener("dragenter", ({ dataTransfer }) => (dropZone.hidden = !dataTransfer?.types.includes("Files")));
    dropZone.ondragleave = () => (dropZone.hidden = true);
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      dropZone.hidden = true;
      void this.openChosen([...(event.dataTransfer?.files ?? [])]);
    });
  }

  openDemo(): void {
    const name = "demo.kcl";
    const read = async (): Promise<CourseFiles> => {
      const response = await fetch(demoUrl);
      return { name, bytes: { [name]: new Uint8Array(await response.arrayBuffer()) }, hasDemoLap: true };
    };
    void this.open("the demo course", read(), false);
  }

  /** Resolves to the course, or to nothing if it did not open. If another course overtakes it, it never resolves. */
  async open(label: string, reading: Promise<CourseFiles> | CourseFiles, isRevision: boolean) {
    this.cancel?.();
    const engine = new Engine();
    const progress = new Progress(3, () => engine.close());
    this.cancel = () => {
      engine.close();
      progress.end();
    };
    try {
      progress.step(`Reading ${label}`);
      const files = await reading;
      progress.step(`Opening ${label}`);
      await engine.open(files);
      progress.step(`Drawing ${label}`);
      const course = new OpenCourse(files, await engine.api.describe(), engine);
      this.cancel = undefined;
      clearNotices();
      describe(course);
      this.viewer.show(course, isRevision);
      return course;
    } catch (error) {
      engine.close();
      if (error instanceof SeveralCourses) this.askWhich(await reading, error.members);
      else report(error);
      return undefined;
    } finally {
      progress.end();
    }
  }

  private async openChosen(chosen: File[]): Promise<void> {
    if (!chosen[0]) return;
    const names = chosen.map(({ name }) => name);
    const joined = joinsOpenCourse(names) ? this.viewer.course?.files : undefined;
    const label = chosen.length === 1 ? chosen[0].name : plural(chosen.length, "file");
    const course = await this.open(label, readFiles(chosen, joined), joined !== undefined);
    const unused = course ? unusedNames(names, course.files) : [];
    if (unused.length === 0) return;
    notify("warning", `Not used: ${unused.join(", ")}. The viewer takes one course, with one .kmp and one .flag file.`);
  }

  private askWhich(files: CourseFiles, members: string[]): void {
    const choice = (member: string) =>
      element("button", { onclick: () => void this.open(member, { ...files, member }, false) }, member);
    fill(node("members-title"), `${files.name} holds ${plural(members.length, "KCL")}`);
    fill(node("members-list"), ...members.map(choice));
    byId("members", HTMLDialogElement).showModal();
  }
}

function describe({ data }: OpenCourse): void {
  const size = data.dialect
    ? `${plural(data.prismCount, "prism")} · ${data.dialect} KCL`
    : plural(data.prismCount, "triangle");
  document.title = `${data.path} · kcol`;
  node("course-name").textContent = node("course-name").title = data.path;
  node("course-size").textContent = size;
  notify("warning", ...data.warnings.map((warning) => `${data.path}: ${warning}`));
  if (data.entries.length === 0) {
    notify("warning", `${data.path}: no triangle has an area, so there is nothing to draw`);
  }
}
