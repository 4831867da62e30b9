// A worker that holds one course. It is ended with that course, which frees all of its memory.

import { expose } from "comlink";

import {
  type BuildOptions,
  Course,
  type Dialect,
  type NameData,
  type OpenOptions,
  Race,
  type Rule,
  Source,
  Track,
  type Vector,
  attributesOfNames,
  buildCourse,
  initSync,
  isArchive,
  kclsIn,
  kindsInKmp,
  validateMarks,
} from "#engine";

import type { NamedFile } from "../project/project";

/** All that a worker needs to open a course. */
export interface CourseFiles {
  /** The file's name, with the name inside it if it is an archive. */
  path: string;
  bytes: Record<string, Uint8Array<ArrayBuffer>>;
  options: OpenOptions;
  /** It takes the place of the course's own. */
  kmp: NamedFile | undefined;
  hasDemoLap: boolean;
}

export interface ArchiveData {
  /** Every KCL in it. */
  members: string[];
  /** The one in use. It is empty if the KCL is only compressed. */
  member: string;
  kmp: NamedFile | undefined;
}

/** What reading a course has shown. */
export interface SourceData {
  /** A model has none. */
  dialect: Dialect | undefined;
  names: NameData[];
  warnings: string[];
}

export interface ProbeQuery {
  center: Vector;
  previous: Vector;
  radius: number;
  rule: Rule;
  hasGameRules: boolean;
}

/** Both run from -1 to 1. */
export interface Controls {
  steering: number;
  throttle: number;
}

let files: CourseFiles;
let track: Track | undefined;
let source: Source;
let course: Course;
let race: Race | undefined;

const api = {
  start(module: WebAssembly.Module): void {
    initSync({ module });
  },

  isArchive,

  /** Opens the archive that a build goes into. If no KCL in it stands out, this returns their names instead. */
  openArchive({ name, bytes }: NamedFile, member: string | undefined): ArchiveData | string[] {
    const members = kclsIn(bytes);
    try {
      track = new Track(name, bytes, member);
    } catch (error) {
      if (member === undefined && members.length > 1) return members;
      throw error;
    }
    const kmp = track.kmp();
    return { members, member: track.member, kmp: kmp && { name: track.kmpPath ?? "", bytes: kmp } };
  },

  open(given: CourseFiles): SourceData {
    files = given;
    source = Source.open(files.path, files.bytes, files.options);
    course = new Course(source);
    if (files.kmp) course.setKmp(files.kmp.name, files.kmp.bytes);
    return { dialect: source.dialect, names: attributesOfNames(source), warnings: source.warnings };
  },

  describe: () => ({ ...course.describe(), kmp: course.kmp(), kindsInKmp: kindsInKmp() }),

  validateMarks: ({ name, bytes }: NamedFile) => validateMarks(name, bytes),

  check: (marks: Uint8Array = new Uint8Array()) => course.check(marks),

  /** This uses up the archive, so a worker builds only once. */
  build: (options: BuildOptions, kmp: Uint8Array | undefined) => buildCourse(source, options, track, kmp),

  pick: (segment: [Vector, Vector], hidden: number[], showsBacks: boolean) =>
    course.pick(new Float32Array(segment.flat()), new Uint8Array(hidden), showsBacks),

  probe: ({ center, previous, radius, rule, hasGameRules }: ProbeQuery) =>
    course.probe(new Float32Array([...center, radius]), hasGameRules, { rule, previous: new Float32Array(previous) }),

  startRace(karts: number) {
    const started = new Race(course, karts, files.hasDemoLap);
    race?.free();
    race = started;
    return race.describe();
  },

  advanceRace(frames: number, controls: Controls | undefined) {
    if (controls) race?.drive(controls.steering, controls.throttle);
    else race?.release();
    return race?.advance(frames);
  },
};

export type Api = typeof api;
export type Description = ReturnType<Api["describe"]>;
expose(api);
