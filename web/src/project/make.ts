// Makes a project into the course on screen and the files to download.

import type { BuiltCourse } from "#engine";

import { OpenCourse } from "../course";
import type { Job } from "../engine/job";
import type { ArchiveData, CourseFiles, SourceData } from "../engine/worker";
import { messageOf } from "../ui/notices";
import { type NamedFile, type Project, isModelName, stem } from "./project";

export interface Made {
  /** It is read back from the first download, if there is one. */
  course: OpenCourse;
  source: SourceData;
  archive?: ArchiveData;
  built?: BuiltCourse;
  /** Why a build that was asked for failed. The course is then shown as it was read. */
  buildError?: string;
  /** The track first, if there is one, and then the bare KCL. */
  downloads: NamedFile[];
}

/** The archive holds several KCLs, and the user must choose. */
export class SeveralCourses extends Error {
  constructor(
    readonly archive: string,
    readonly members: string[],
  ) {
    super("the archive holds several KCLs");
  }
}

export const stepsToMake = (project: Project): number => (project.build ? 3 : 2);

export async function make(project: Project, job: Job): Promise<Made> {
  const { course, track, member, kmp, build } = project;
  const packed = track ?? course;
  const { api } = job.engine;
  job.step(`Opening ${course.name}`);
  await job.engine.start();
  const isPacked = track !== undefined || (!isModelName(course.name) && (await api.isArchive(course.bytes)));
  const archive = isPacked ? await api.openArchive(packed, member) : undefined;
  if (Array.isArray(archive)) throw new SeveralCourses(packed.name, archive);
  let files = filesToRead(project, archive);
  const source = await api.open(files);

  let built: BuiltCourse | undefined;
  let buildError: string | undefined;
  if (build) {
    job.step(`Building ${course.name}`);
    try {
      built = await api.build(build, kmp?.bytes);
    } catch (error) {
      buildError = messageOf(error);
    }
  }
  const downloads = built ? downloadsOf(packed.name, archive, built) : [];
  if (built && downloads[0]) {
    const [{ name, bytes }] = downloads;
    files = { ...files, path: pathOf(name, archive), bytes: { [name]: bytes }, options: { dialect: built.game } };
    await api.open(files);
  }
  job.step(`Drawing ${files.path}`);
  const shown = new OpenCourse(files, await api.describe(), job.engine);
  return { course: shown, source, archive, built, buildError, downloads };
}

const pathOf = (name: string, archive: ArchiveData | undefined) =>
  archive?.member ? `${name}/${archive.member}` : name;

function filesToRead(project: Project, archive: ArchiveData | undefined): CourseFiles {
  const { course, track, buffers = [], flags, kmp, reading, isDemo } = project;
  // The engine finds a KMP beside a model by its name, and only warns if it cannot read that one.
  const trackKmp = track && archive?.kmp && { name: `${stem(course.name)}.kmp`, bytes: archive.kmp.bytes };
  const files = [course, ...buffers, flags, trackKmp].filter((file) => file !== undefined);
  return {
    path: track ? course.name : pathOf(course.name, archive),
    bytes: Object.fromEntries(files.map(({ name, bytes }) => [name, bytes])),
    options: { ...reading, flags: flags?.name },
    kmp,
    hasDemoLap: isDemo === true && !kmp,
  };
}

function downloadsOf(name: string, archive: ArchiveData | undefined, built: BuiltCourse): NamedFile[] {
  const kcl = { name: archive?.member.split("/").at(-1) || `${stem(name)}.kcl`, bytes: built.bytes };
  if (!built.archive) return [kcl];
  // A KCL that is only compressed may still be called .kcl, and its game needs it compressed.
  return [{ name, bytes: built.archive }, ...(kcl.name === name ? [] : [kcl])];
}
