// The files in use and the edits made to them. The screen and the download are both made from this, and nothing else.

import type { BuildOptions, OpenOptions } from "#engine";

export interface NamedFile {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

/** A file of the places that are as the author meant them. */
export interface Marks extends NamedFile {
  /** Whether it has marks that were made on the page. */
  isEdited: boolean;
}

/** It is never changed in place, so an old one is all that an undo needs. */
export type Project = Readonly<{
  /** A model, a KCL, or an archive that holds one. */
  course: NamedFile;
  /** The archive that a model or a bare KCL goes into. */
  track?: NamedFile;
  /** The KCL in the archive, if the user chose one. */
  member?: string;
  buffers?: NamedFile[];
  flags?: NamedFile;
  kmp?: NamedFile;
  marks?: Marks;
  /** How the course is read. */
  reading: OpenOptions;
  /** How it is built, once the user has asked for that. */
  build?: BuildOptions;
  /** The demo's lap is in the engine, and not in a KMP. */
  isDemo?: boolean;
}>;

export const stem = (name: string): string => name.replace(/\.[^.]*$/, "");

export const isModelName = (name: string): boolean => /\.(obj|gltf|glb)$/i.test(name);

export const isArchiveName = (name: string): boolean => /\.(szs|c?arc|[nrs]arc|u8)$/i.test(name);

export const projectOf = (course: NamedFile): Project => ({ course, reading: {} });

/** Whether they have the same picture and the same download. Only the check reads the marks. */
export function differOnlyInMarks(one: Project, other: Project): boolean {
  const keys = Object.keys({ ...one, ...other }) as (keyof Project)[];
  return keys.every((key) => key === "marks" || one[key] === other[key]);
}

/** Another KCL of a track is another place for a model, but another course if there is no model. */
export const withMember = (project: Project, member: string): Project =>
  project.track ? { ...project, member } : { ...projectOf(project.course), kmp: project.kmp, member };

/** What is left is the track, if there is one. */
export const withoutCourse = ({ track, member, kmp, marks }: Project): Project | undefined =>
  track && { ...projectOf(track), member, kmp, marks };
