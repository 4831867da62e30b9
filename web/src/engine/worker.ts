// A worker that holds one course. It is ended with that course, which frees all of its memory.

import { expose } from "comlink";

import {
  type BuildOptions,
  Course,
  type FixOptions,
  Race,
  type Rule,
  Source,
  type Vector,
  archiveChoices,
  build,
  initSync,
  isArchive,
  replaceKcl,
} from "#engine";

import { type CourseFiles, pathOf } from "./files";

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
let source: Source;
let course: Course;
let race: Race | undefined;

const bytesOf = (name: string) => files.bytes[name] ?? new Uint8Array();

const api = {
  /** Opens the course. If there are several in an archive, it returns their names instead. */
  open(module: WebAssembly.Module, given: CourseFiles): string[] | undefined {
    initSync({ module });
    files = given;
    const { name, member, bytes, flags, kmp } = files;
    try {
      source = Source.open(pathOf(files), bytes, { flags });
    } catch (error) {
      const choices = member === undefined ? archiveChoices(name, bytesOf(name)) : [];
      if (choices.length > 0) return choices;
      throw error;
    }
    course = new Course(source);
    if (kmp !== undefined) course.setKmp(kmp, bytesOf(kmp));
    return undefined;
  },

  describe: () => ({ ...course.describe(), kmp: course.kmp(), isArchive: isArchive(bytesOf(files.name)) }),

  check: (marks: string) => course.check(marks),

  fix: (cures: FixOptions) => course.fix(cures),

  build: (options: BuildOptions) => build(source, options),

  /** The course's archive, with `kcl` in place of its own. */
  pack: (kcl: Uint8Array) => replaceKcl(pathOf(files), files.name, bytesOf(files.name), kcl),

  pick: (segment: [Vector, Vector], hidden: number[], showsBacks: boolean) =>
    course.pick(new Float32Array(segment.flat()), new Uint8Array(hidden), showsBacks),

  probe: ({ center, previous, radius, rule, hasGameRules }: ProbeQuery) =>
    course.probe(new Float32Array([...center, radius]), hasGameRules, { rule, previous: new Float32Array(previous) }),

  startRace(karts: number) {
    const started = new Race(course, karts, files.hasDemoLap === true && files.kmp === undefined);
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
