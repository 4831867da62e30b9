// The Fix tab. It fixes a KCL or builds a model, puts the result on screen, and offers it for download.

import type { FixOptions } from "#engine";

import type { OpenCourse } from "../course";
import { Engine } from "../engine/engine";
import { type CourseFiles, stem } from "../engine/files";
import { button, capitalized, chosen, element, fill, input, node, plural, save, sentence } from "../ui/dom";
import { Progress, report } from "../ui/notices";
import type { Viewer } from "../viewer";
import type { Opener } from "./open";
import { kindInWords } from "./place-list";

/** A new KCL, and what there is to say about it. */
interface Result {
  kcl: Uint8Array<ArrayBuffer>;
  changes: string[];
  warnings: string[];
  /** Whether the course is still where the camera looks. A build can scale it and turn it. */
  keepsView: boolean;
}

export function connectFix(viewer: Viewer, opener: Opener): void {
  let stop: (() => void) | undefined;
  // A result is found by its file's bytes, so it can still be downloaded after an undo or after a KMP is added.
  const results = new WeakMap<Uint8Array, { result: Result; before: CourseFiles }>();
  const setBusy = (isBusy: boolean) => (button("fix-apply").disabled = button("build-apply").disabled = isBusy);

  const revise = async (label: string, work: (engine: Engine) => Promise<Result>) => {
    const { course } = viewer;
    if (!course) return;
    const engine = new Engine();
    const end = (stop = () => {
      engine.close();
      progress.end();
      setBusy(false);
    });
    const progress = new Progress(course.data.isArchive ? 3 : 2, end);
    setBusy(true);
    try {
      progress.step(`Opening ${course.data.path}`);
      await engine.open(course.files);
      progress.step(label);
      const result = await work(engine);
      if (course.data.isArchive) progress.step(`Packing ${course.files.name}`);
      const bytes = course.data.isArchive ? await engine.api.pack(result.kcl) : result.kcl;
      const files = revised(course, bytes);
      results.set(bytes, { result, before: course.files });
      end();
      if (!(await opener.open(files.name, files, result.keepsView))) return;
      node("fix-downloads").querySelector("button")?.focus();
      node("fix-result").scrollIntoView({ block: "nearest" });
    } catch (error) {
      report(error);
      end();
    }
  };
  button("fix-apply").onclick = () => void revise("Fixing and checking", fix);
  button("build-apply").onclick = () => void revise("Building the KCL", build);

  viewer.onCourse((course) => {
    const { data, files } = course;
    stop?.();
    node("fix-options").hidden = data.dialect === undefined;
    node("build-options").hidden = data.dialect !== undefined;
    node("fix-wii").hidden = data.dialect !== "wii";
    // An archive's model and KMP would stay behind.
    node("fix-raise-row").hidden = data.isArchive;
    node("fix-result").hidden = true;
    input("fix-raise").valueAsNumber = 0;
    // With a flag file, what is on screen is no longer what would be downloaded.
    const bytes = files.flags === undefined ? files.bytes[files.name] : undefined;
    const made = bytes && results.get(bytes);
    if (!made) return;
    const { result, before } = made;
    showResult(course, result, () => void opener.open(before.name, before, result.keepsView));
  });
}

async function fix({ api }: Engine): Promise<Result> {
  const isWii = !node("fix-wii").hidden;
  const { bytes, changes, added, warnings } = await api.fix({
    beanCorners: isWii ? (chosen("fix-beans") as FixOptions["beanCorners"]) : "keep",
    horizontalWalls: isWii ? (chosen("fix-walls") as FixOptions["horizontalWalls"]) : "keep",
    dropSlivers: input("fix-slivers").checked,
    dropUndersides: isWii && input("fix-undersides").checked,
    move: [0, input("fix-raise").valueAsNumber || 0, 0],
  });
  const addedKinds = [...new Set(added.map(({ kind }) => kindInWords(kind)))].join(", ");
  const actions = changes.map(({ action, prisms }) => `${action}: ${plural(prisms.length, "prism")}`);
  return {
    kcl: bytes,
    changes: ["rebuilt the octree", ...(actions.length > 0 ? actions : ["changed no prism"])],
    warnings:
      added.length > 0 ? [...warnings, `this added ${plural(added.length, "warning")}: ${addedKinds}`] : warnings,
    keepsView: true,
  };
}

async function build({ api }: Engine): Promise<Result> {
  const up = chosen("build-up") === "z" ? "z" : "y";
  const { bytes, prismCount, warnings } = await api.build({ scale: input("build-scale").valueAsNumber, up });
  return {
    kcl: bytes,
    changes: [`built ${plural(prismCount, "prism")} for Mario Kart Wii`],
    warnings,
    keepsView: false,
  };
}

/** The course's files with its own replaced. The flag file has done its work, and must not remap the result again. */
function revised({ files, data }: OpenCourse, bytes: Uint8Array<ArrayBuffer>): CourseFiles {
  const name = data.dialect || data.isArchive ? files.name : `${stem(files.name)}.kcl`;
  return { ...files, name, flags: undefined, bytes: { ...files.bytes, [name]: bytes } };
}

function showResult({ files, data }: OpenCourse, { kcl, changes, warnings }: Result, undo: () => void): void {
  const kclName = data.path.split("/").at(-1) ?? files.name;
  const archive = files.bytes[files.name];
  const download = (name: string, bytes: Uint8Array<ArrayBuffer>, className: string) =>
    element("button", { className, onclick: () => save(name, bytes) }, `Download ${name}`);
  fill(
    node("fix-changes"),
    ...changes.map((change) => element("li", {}, capitalized(change))),
    ...warnings.map((warning) => element("li", { className: "warning" }, ...sentence(warning))),
  );
  fill(
    node("fix-downloads"),
    data.isArchive && archive && download(files.name, archive, "primary"),
    download(kclName === files.name ? `${stem(kclName)}.kcl` : kclName, kcl, data.isArchive ? "" : "primary"),
    element("button", { onclick: undo }, "Undo"),
  );
  node("course-size").append(" · edited");
  node("fix-result").hidden = false;
}
