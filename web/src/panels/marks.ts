// The places that the author has marked as intended, as the text of the file that `kcol check` reads.

import type { Finding } from "#engine";

import { stem } from "../project/project";
import type { Workspace } from "../project/workspace";
import { button, input } from "../ui/dom";

export function connectMarks(workspace: Workspace): void {
  button("marks-open").onclick = () => input("file-picker").click();
  button("marks-download").onclick = () => workspace.downloadMarks();
  workspace.onChange(() => (button("marks-download").hidden = !workspace.shown?.project.marks));
}

export function addMark(workspace: Workspace, { kind, position }: Finding): void {
  const { project, shown } = workspace;
  // The finding is of the course on screen, and another may be on its way.
  if (!project || project.course !== shown?.project.course) return;
  const { name, text } = project.marks ?? { name: `${stem(project.course.name)}.intended.csv`, text: "" };
  const rows = [text.trimEnd() || "kind,x,y,z", [kind, ...position.map(Math.round)].join()];
  workspace.edit({ marks: { name, text: `${rows.join("\n")}\n`, isEdited: true } });
}
