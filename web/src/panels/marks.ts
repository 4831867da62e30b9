// The places that the author has marked as intended, as the file that `kcol check` reads.

import type { Finding } from "#engine";

import { Engine } from "../engine/engine";
import { type Marks, stem } from "../project/project";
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
  const { name, bytes } = project.marks ?? {
    name: `${stem(project.course.name)}.intended.csv`,
    bytes: new TextEncoder().encode("kind,x,y,z\n"),
  };
  const row = [kind, ...position.map(Math.round)].join();
  workspace.edit({ marks: { name, bytes: withRow(bytes, row), isEdited: true } });
}

/** The file is not decoded, so the author's notes stay as they are in any code page. The row is ASCII. */
function withRow(file: Uint8Array, row: string): Uint8Array<ArrayBuffer> {
  // These bytes start the byte order marks of UTF-16.
  const bytesOf = (code: number) => (file[0] === 0xff ? [code, 0] : file[0] === 0xfe ? [0, code] : [code]);
  const encode = (text: string) => [...new TextEncoder().encode(text)].flatMap(bytesOf);
  const newline = encode("\n");
  const endsLine = file.subarray(-newline.length).join() === newline.join();
  return new Uint8Array([...file, ...(endsLine ? [] : newline), ...encode(row), ...newline]);
}

/** Rejects a file that the check could not read, before it takes the place of the marks in use. */
export async function validateMarks(marks: Marks): Promise<void> {
  const engine = new Engine();
  try {
    await engine.start();
    await engine.api.validateMarks(marks);
  } finally {
    engine.close();
  }
}
