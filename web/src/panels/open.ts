// The ways to open files: the picker, dropping, and the demo.

import demoUrl from "../../../data/demo.kcl?url";
import { downloadOnce } from "../engine/download";
import { readChoice, withChoice } from "../project/adding";
import { type Project, projectOf } from "../project/project";
import type { Workspace } from "../project/workspace";
import { button, byId, input, node, plural } from "../ui/dom";
import { Progress, notify, report } from "../ui/notices";
import type { Viewer } from "../viewer";
import { validateMarks } from "./marks";

const demo = downloadOnce(demoUrl, "the demo course", (bytes): Project => {
  return { ...projectOf({ name: "demo.kcl", bytes }), isDemo: true };
});

export function connectOpening(viewer: Viewer, workspace: Workspace): void {
  // Choices are read in turn, so that a small file cannot overtake the large one that it is meant to join.
  let reading = Promise.resolve();
  const open = (files: FileList | null | undefined) => {
    const chosen = [...(files ?? [])];
    if (chosen.length > 0) reading = reading.then(() => add(workspace, chosen)).catch(report);
  };

  const picker = input("file-picker");
  picker.onchange = () => {
    open(picker.files);
    // Otherwise the same file could not be chosen again after it was edited.
    picker.value = "";
  };
  button("open").onclick = () => picker.click();
  viewer.keys.on("o", () => picker.click());
  connectDropping(open);

  button("demo").onclick = () => void demo().then((project) => workspace.change(project), report);
  demo().then((project) => {
    // The user may have been quicker.
    if (!workspace.project) void workspace.change(project);
  }, report);
}

/** Resolves once the files are read, and leaves the workspace to open them. */
async function add(workspace: Workspace, chosen: File[]): Promise<void> {
  const progress = new Progress(1);
  progress.step(`Reading ${plural(chosen.length, "file")}`);
  const choice = await readChoice(chosen).finally(() => progress.end());
  const { source, archive, flags, kmp, marks } = choice;
  if (!(source ?? archive ?? flags ?? kmp ?? marks)) {
    throw new Error(`${chosen.map(({ name }) => name).join(", ")}: this has no collision; choose the model itself`);
  }
  if (marks) await validateMarks(marks);
  void workspace.change(withChoice(workspace.project, choice)).then((isOpen) => {
    if (!isOpen || choice.unused.length === 0) return;
    const limit = "The viewer takes one model or KCL, with one track, KMP, flag file and file of marks.";
    notify("warning", `Not used: ${choice.unused.join(", ")}. ${limit}`);
  });
}

function connectDropping(open: (files: FileList | undefined) => void): void {
  const dropZone = node("drop-zone");
  const show = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    dropZone.hidden = false;
  };
  addEventListener("dragenter", show);
  addEventListener("dragover", show);
  // A drag that leaves the window goes to no other element.
  addEventListener("dragleave", ({ relatedTarget }) => (dropZone.hidden ||= relatedTarget === null));
  // A drag can also end with no event at all, and the pointer sends none while one goes on.
  addEventListener("pointermove", () => (dropZone.hidden = true));
  addEventListener("drop", (event) => {
    event.preventDefault();
    dropZone.hidden = true;
    byId("help", HTMLDialogElement).close();
    open(event.dataTransfer?.files);
  });
}
