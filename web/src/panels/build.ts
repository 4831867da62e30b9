// The Build tab: the options, what a build has done, and its downloads.

import type { BuiltCourse, NameData } from "#engine";

import type { Made } from "../project/make";
import type { Project } from "../project/project";
import type { Workspace } from "../project/workspace";
import { button, byId, capitalized, count, element, fill, hex, input, node, plural, tableRow } from "../ui/dom";
import { sentence, warningsIn } from "../ui/messages";
import type { Viewer } from "../viewer";
import { buildInForm, fillForm, readingInForm } from "./build-form";
import { kindInWords } from "./place-list";

const MAX_NAMES = 500;

export function connectBuild(viewer: Viewer, workspace: Workspace): void {
  connectForm(workspace);
  button("build-undo").onclick = () => workspace.undo();
  let last: Workspace["shown"];
  workspace.onChange(() => {
    const { shown } = workspace;
    if (!shown) return;
    const { project, made } = shown;
    if (made !== last?.made) {
      showControls(project, made);
      showResult(workspace, project, made);
      const hasNewFiles = project.course.name !== last?.project.course.name || project.track !== last.project.track;
      const needsBuild = !made.source.dialect || project.track !== undefined;
      if (made.buildError !== undefined || (hasNewFiles && needsBuild)) viewer.tabs.select("build");
    }
    last = shown;
    button("build-undo").hidden = !workspace.canUndo;
    enableDownloads(workspace);
  });
}

/** While a field is wrong, or until a change is on screen, the download would not be what the controls say. */
function enableDownloads(workspace: Workspace): void {
  const isStale = workspace.isBusy || !byId("build-form", HTMLFormElement).checkValidity();
  for (const download of node("build-downloads").querySelectorAll("button")) download.disabled = isStale;
}

/** The way to read a model applies at once. So does every option, once there is a build. */
function connectForm(workspace: Workspace): void {
  const form = byId("build-form", HTMLFormElement);
  let inForm: Pick<Project, "reading" | "build"> | undefined;
  const apply = (builds: boolean) => {
    const { project } = workspace;
    // The browser can point at a wrong field only if it is in sight.
    form.querySelector("details:has(:invalid)")?.setAttribute("open", "");
    enableDownloads(workspace);
    if (!project || !form.reportValidity()) return;
    inForm = { reading: { ...project.reading, ...readingInForm() }, build: builds ? buildInForm() : undefined };
    workspace.edit(inForm);
  };
  form.onchange = ({ target }) => {
    const isBuilt = workspace.project?.build !== undefined;
    const isOfReading = target instanceof Element && target.closest("#build-scale-row, #build-model") !== null;
    if (isBuilt || isOfReading) apply(isBuilt);
  };
  button("build-start").onclick = () => apply(true);
  workspace.onChange(() => {
    const { project } = workspace;
    // The form is left alone if the options came from it, since the user may be typing the next.
    if (!project || (project.reading === inForm?.reading && project.build === inForm.build)) return;
    inForm = project;
    fillForm(project.reading, project.build);
  });
}

function showControls({ course, track }: Project, { source, archive, built }: Made): void {
  const isModel = source.dialect === undefined;
  node("build-model").hidden = !isModel;
  // A small KCL needs a scale of 1 to go into a track.
  node("build-scale-row").hidden = !isModel && !track && input("build-scale").value === "";
  node("build-wii").hidden = !isModel && source.dialect !== "wii";
  // The track's model and KMP would stay behind.
  node("build-raise-row").hidden = archive !== undefined && !track;
  node("build-game-row").hidden = archive !== undefined;
  button("build-start").hidden = built !== undefined;
  button("build-start").textContent = track ? `Build into ${track.name}` : isModel ? "Build KCL" : "Apply fix";
  node("build-note").textContent = built
    ? "The new file is on screen. Changing an option builds it again."
    : track
      ? `${course.name} will take the place of the track's KCL. Its other files stay.`
      : isModel
        ? "To build this model into a track, open the track's .szs too."
        : "A fix rebuilds the octree, which closes every hole. Prisms change only as you choose here.";
  node("build-names").hidden = source.names.length === 0;
  fill(node("build-names-table"), ...nameRows(source.names));
}

function nameRows(names: NameData[]): HTMLElement[] {
  const rows = names.slice(0, MAX_NAMES).map(({ label = "(no name)", triangles, attribute, rule }) => {
    const became = element("span", { title: rule }, attribute === undefined ? "left out" : hex(attribute));
    return tableRow("td", label, became, count(triangles));
  });
  const rest = names.length > MAX_NAMES ? [tableRow("td", `and ${count(names.length - MAX_NAMES)} more`, "", "")] : [];
  return [tableRow("th", "Name", "Attribute", "Faces"), ...rows, ...rest];
}

function showResult(workspace: Workspace, project: Project, made: Made): void {
  const { source, built, buildError, downloads } = made;
  const hadFocus = document.activeElement === button("build-start");
  const buttons = downloads.map((file, index) => {
    const className = index === 0 ? "primary" : "";
    return element("button", { className, onclick: () => workspace.download(file) }, `Download ${file.name}`);
  });
  fill(node("build-downloads"), ...buttons);
  if (hadFocus) buttons[0]?.focus();
  const changes = built ? changesOf(project, made, built) : [];
  fill(node("build-changes"), ...changes.map((change) => element("li", {}, capitalized(change))));

  const warnings = [...source.warnings, ...(built ? warningsOf(project, made, built) : [])];
  const error =
    buildError !== undefined && element("p", { className: "error" }, ...sentence(`not built: ${buildError}`));
  fill(node("build-warnings"), error, ...warningsIn(warnings));
  const badge = node("build-badge");
  badge.hidden = !error && warnings.length === 0;
  badge.textContent = error ? "!" : String(warnings.length);
  badge.className = error ? "badge error" : "badge warning";
}

/** All that differs from the files that were opened. */
function changesOf({ track, kmp }: Project, { source, archive }: Made, built: BuiltCourse): string[] {
  const noun = source.dialect ? "prism" : "triangle";
  const changes = built.changes.map(({ action, prisms }) => `${action}: ${plural(prisms.length, noun)}`);
  const isFix = source.dialect !== undefined && !track;
  return [
    isFix ? "rebuilt the octree" : `built ${plural(built.prismCount, "prism")}`,
    ...changes,
    ...(track ? [`replaced ${archive?.member || "the KCL"} in ${track.name}`] : []),
    ...(kmp && archive?.kmp ? [`replaced ${archive.kmp.name} with ${kmp.name}`] : []),
  ];
}

function warningsOf({ kmp }: Project, { archive }: Made, { warnings, added }: BuiltCourse): string[] {
  const addedKinds = [...new Set(added.map(kindInWords))].join(", ");
  const lacksKmp = kmp && archive && !archive.kmp;
  return [
    ...warnings,
    ...(added.length > 0 ? [`the fix added ${plural(added.length, "finding")}: ${addedKinds}`] : []),
    ...(lacksKmp ? [`\`${kmp.name}\` is not in the download, since the track has no KMP for it to replace`] : []),
  ];
}
