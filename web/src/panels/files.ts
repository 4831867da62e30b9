// The panel's heading, which names the course on screen, and the list of the files in use.

import type { OpenCourse } from "../course";
import type { ArchiveData } from "../engine/worker";
import type { Made } from "../project/make";
import { type Project, withMember, withoutCourse } from "../project/project";
import type { Workspace } from "../project/workspace";
import { element, fill, node, plural, span } from "../ui/dom";
import { notify } from "../ui/notices";
import type { Viewer } from "../viewer";

export function connectFiles(viewer: Viewer, workspace: Workspace): void {
  viewer.onCourse((course) => describe(course, workspace.shown?.made.built !== undefined));
  workspace.onChange(() => {
    if (!workspace.shown || workspace.isBusy) return;
    const rows = rowsOf(workspace, workspace.shown.project, workspace.shown.made).filter((row) => row !== undefined);
    fill(node("files"), ...rows);
    // The heading names a lone file.
    node("files").hidden = rows.length === 1;
  });
}

function describe({ data, files: { path } }: OpenCourse, isBuilt: boolean): void {
  const size = data.dialect
    ? `${plural(data.prismCount, "prism")} · ${data.dialect} KCL`
    : plural(data.prismCount, "triangle");
  document.title = `${path} · kcol`;
  node("course-name").textContent = node("course-name").title = path;
  node("course-size").textContent = isBuilt ? `${size} · new` : size;
  if (data.entries.length === 0) notify("warning", `${path}: no triangle has an area, so there is nothing to draw`);
}

function rowsOf(workspace: Workspace, project: Project, { source, archive }: Made): (HTMLElement | undefined)[] {
  const { course, track, buffers = [], flags, kmp, marks } = project;
  const change = (edit: (latest: Project) => Project | undefined) => {
    const next = workspace.project && edit(workspace.project);
    if (next) void workspace.change(next);
  };
  const removal = (changes: Partial<Project>) => () => workspace.edit(changes);
  const courseRole = archive && !track ? "Track" : source.dialect ? "KCL" : "Model";
  return [
    row(courseRole, course.name, track && (() => change(withoutCourse))),
    ...buffers.map(({ name }) => row("Buffer", name)),
    track && row("Track", track.name, removal({ track: undefined, member: undefined })),
    archive && archive.members.length > 1
      ? memberRow(archive, track ? "Replaces" : "KCL", (member) => change((latest) => withMember(latest, member)))
      : undefined,
    kmp ? row("KMP", kmp.name, removal({ kmp: undefined })) : archive?.kmp && row("KMP", "the track's own"),
    flags && row("Flags", flags.name, removal({ flags: undefined })),
    marks && row("Marks", marks.name, removal({ marks: undefined })),
  ];
}

function row(role: string, name: string, remove?: () => void): HTMLElement {
  const removal = remove && element("button", { className: "icon", ariaLabel: `Remove ${name}`, onclick: remove }, "×");
  return element("li", { title: name }, span("muted", role), span("name", name), removal);
}

function memberRow({ members, member }: ArchiveData, role: string, choose: (member: string) => void): HTMLElement {
  const options = members.map((name) => element("option", { value: name, selected: name === member }, name));
  const select = element("select", { ariaLabel: "The KCL in the track" }, ...options);
  select.onchange = () => choose(select.value);
  return element("li", {}, span("muted", role), select);
}
