// What each file that the user picks or drops is for, and what it takes the place of.

import { type Marks, type NamedFile, type Project, isArchiveName, isModelName, projectOf, stem } from "./project";

/** The files of one choice, by their parts. */
export interface Choice {
  /** A model or a bare KCL. */
  source?: NamedFile;
  archive?: NamedFile;
  buffers: NamedFile[];
  flags?: NamedFile;
  kmp?: NamedFile;
  marks?: Marks;
  /** The names of those that play no part, such as a second course. */
  unused: string[];
}

/** The page keeps copies of a file in its workers, and WebAssembly has 4 GiB in all. */
const MAX_FILE_BYTES = 512 * 2 ** 20;
/** Files that come with a model, and that the user does not expect to see. */
const LOOKS = /\.(mtl|png|jpe?g)$/i;
const COMPANIONS = { flags: /\.flag$/i, kmp: /\.kmp$/i, marks: /\.csv$/i };

export async function readChoice(chosen: File[]): Promise<Choice> {
  const named = (test: (name: string) => boolean) => chosen.filter(({ name }) => test(name));
  const isCompanion = (name: string) => Object.values(COMPANIONS).some((kind) => kind.test(name));
  const [archive] = named(isArchiveName);
  const [known] = [...named(isModelName), ...named((name) => /\.kcl$/i.test(name))];
  const others = named((name) => !isCompanion(name) && !LOOKS.test(name)).filter((file) => file !== archive);
  // The engine goes by a file's contents, so any name is worth a try if there is nothing better.
  const source = known ?? (archive ? undefined : others[0]);
  // Of several, the one with the course's own name is meant.
  const companion = (kind: RegExp) => {
    const found = named((name) => kind.test(name));
    const own = stem((source ?? archive)?.name ?? "");
    return found.find(({ name }) => name.startsWith(`${own}.`)) ?? found[0];
  };
  const [flags, kmp, marks] = [COMPANIONS.flags, COMPANIONS.kmp, COMPANIONS.marks].map(companion);
  const isCourse = (name: string) => isModelName(name) || isArchiveName(name) || /\.kcl$/i.test(name);
  const buffers = /\.gltf$/i.test(source?.name ?? "") ? others.filter(({ name }) => !isCourse(name)) : [];
  const used = [source, archive, flags, kmp, marks, ...buffers];
  return {
    source: source && (await read(source)),
    archive: archive && (await read(archive)),
    buffers: await Promise.all(buffers.map(read)),
    flags: flags && (await read(flags)),
    kmp: kmp && (await read(kmp)),
    marks: marks && { ...(await read(marks)), isEdited: false },
    unused: chosen.filter((file) => !used.includes(file) && !LOOKS.test(file.name)).map(({ name }) => name),
  };
}

async function read(file: File): Promise<NamedFile> {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`${file.name}: it is over ${MAX_FILE_BYTES / 2 ** 20} MiB, the viewer's limit; use the command`);
  }
  try {
    return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
  } catch {
    throw new Error(`${file.name}: the browser cannot read it; if it is a folder, choose the files inside`);
  }
}

/** The project with the chosen files in it. */
export function withChoice(project: Project | undefined, choice: Choice): Project {
  const { source, archive, buffers, flags, kmp, marks } = choice;
  let next = source ? withSource(project, source, buffers) : project;
  if (archive) next = next && (source || isModelName(next.course.name)) ? into(next, archive) : after(next, archive);
  if (!next) throw new Error("no course is open; choose a model, a KCL or a track along with these files");
  return { ...next, flags: flags ?? next.flags, kmp: kmp ?? next.kmp, marks: marks ?? next.marks };
}

/** A new course. Files that were given to the demo were waiting for it. */
function after(last: Project | undefined, course: NamedFile): Project {
  if (!last?.isDemo) return projectOf(course);
  const { flags, kmp, marks } = last;
  return { ...projectOf(course), flags, kmp, marks: marks?.isEdited ? undefined : marks };
}

function withSource(project: Project | undefined, course: NamedFile, buffers: NamedFile[]): Project {
  const isModel = isModelName(course.name);
  // The same model, or the same KCL for a track, is built as before when it is exported again.
  if (project?.course.name === course.name && (isModel || project.track)) return { ...project, course, buffers };
  if (!project || !isModel) return after(project, course);
  const { track, member, kmp, marks, flags } = project;
  if (track) return { ...projectOf(course), buffers, track, member, kmp, marks };
  if (!isArchiveName(project.course.name)) return { ...after(project, course), buffers };
  return { ...projectOf(course), buffers, track: project.course, member, kmp, marks, flags };
}

/** What went with one track does not go with another. */
function into(project: Project, track: NamedFile): Project {
  const isAnother = project.track !== undefined && project.track.name !== track.name;
  return isAnother ? { ...project, track, member: undefined, kmp: undefined, marks: undefined } : { ...project, track };
}
