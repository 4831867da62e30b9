import type { Dialect } from "#engine";

import { Job } from "../engine/job";
import { ask } from "../ui/ask";
import { plural, save } from "../ui/dom";
import { clearNotices, messageOf, report } from "../ui/notices";
import type { Viewer } from "../viewer";
import { type Made, SeveralCourses, make, stepsToMake } from "./make";
import { type Marks, type NamedFile, type Project, differOnlyInMarks } from "./project";

const DIALECTS: Dialect[] = ["wii", "gc", "gc-le", "3ds", "ds", "sm64ds", "wiiu", "switch"];

/** Holds the project. Every change goes through here, and one that fails or is cancelled leaves all as it was. */
export class Workspace {
  shown: { project: Project; made: Made } | undefined;
  private pending: { project: Project; history: Project[]; job: Job } | undefined;
  /** The earlier versions of this course's project. */
  private history: Project[] = [];
  private readonly downloaded = new WeakSet<Made | Marks>();
  private readonly listeners: (() => void)[] = [];

  constructor(private readonly viewer: Viewer) {
    addEventListener("beforeunload", (event) => {
      if (this.workLostTo(undefined).length > 0) event.preventDefault();
    });
  }

  /** The latest, which may not be on screen yet. Changes start from this, so that none is lost to the next. */
  get project(): Project | undefined {
    return (this.pending ?? this.shown)?.project;
  }

  get isBusy(): boolean {
    return this.pending !== undefined;
  }

  get canUndo(): boolean {
    return this.history.length > 0;
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Resolves to whether the project is now on screen. If another overtakes it, it never resolves. */
  async change(project: Project): Promise<boolean> {
    const lost = this.workLostTo(project).join(" and ");
    const question = { title: "Discard your work?", text: `You have not downloaded ${lost}.` };
    if (lost && !(await ask(question, ["Discard"]))) {
      this.announce();
      return false;
    }
    const last = this.shown?.project;
    if (last?.course.name !== project.course.name) return this.show(project, []);
    return this.show(project, differOnlyInMarks(last, project) ? this.history : [...this.history, last]);
  }

  edit(changes: Partial<Project>): void {
    if (this.project) void this.change({ ...this.project, ...changes });
  }

  /** Goes back one change of the files or the options. Marks stay. */
  undo(): void {
    // A change that is not on screen yet is the one to undo.
    const history = this.pending?.history ?? this.history;
    const previous = history.at(-1);
    if (previous) void this.show({ ...previous, marks: this.project?.marks }, history.slice(0, -1));
  }

  download({ name, bytes }: NamedFile): void {
    save(name, bytes);
    if (this.shown) this.downloaded.add(this.shown.made);
  }

  downloadMarks(): void {
    const marks = this.shown?.project.marks;
    if (!marks) return;
    save(marks.name, marks.bytes);
    this.downloaded.add(marks);
  }

  /** What the user has made and not downloaded, and `next` would not have. */
  private workLostTo(next: Project | undefined): string[] {
    const { build, track, marks } = this.project ?? {};
    const made = this.shown?.made;
    const lost = [];
    const keepsBuild = next?.build !== undefined && (!track || next.track?.name === track.name);
    if (build && !keepsBuild && made?.downloads[0] && !this.downloaded.has(made)) {
      lost.push(`the new ${made.downloads[0].name}`);
    }
    if (marks?.isEdited && !next?.marks?.isEdited && !this.downloaded.has(marks)) lost.push("your marks");
    return lost;
  }

  private async show(project: Project, history: Project[]): Promise<boolean> {
    this.pending?.job.end();
    if (this.shown && differOnlyInMarks(this.shown.project, project)) {
      this.shown = { ...this.shown, project };
      this.history = history;
      this.settle();
      return true;
    }
    const job = new Job(stepsToMake(project), () => this.settle());
    this.pending = { project, history, job };
    this.announce();
    let made: Made;
    try {
      made = await make(project, job);
    } catch (error) {
      // Even a job that has been ended hears that the engine did not download.
      if (job.isEnded) return false;
      job.end();
      this.settle();
      const answered = await askHowToOpen(project, error);
      return answered !== undefined && this.show(answered, history);
    }
    job.keepEngine();
    const isSameCourse = this.shown?.project.course.name === project.course.name;
    this.shown = { project, made };
    this.history = history;
    clearNotices();
    this.settle();
    this.viewer.show(made.course, isSameCourse);
    return true;
  }

  private settle(): void {
    this.pending = undefined;
    this.announce();
  }

  private announce(): void {
    for (const listener of this.listeners) listener();
  }
}

/** The project with what it lacked, if the user can say. Any other error is reported. */
async function askHowToOpen(project: Project, error: unknown): Promise<Project | undefined> {
  if (error instanceof SeveralCourses) {
    const title = `${error.archive} holds ${plural(error.members.length, "KCL")}`;
    const member = await ask(
      { title, text: `Choose the one to ${project.track ? "replace" : "open"}.` },
      error.members,
    );
    return member === undefined ? undefined : { ...project, member };
  }
  if (messageOf(error).includes("--dialect")) {
    const dialect = await ask({ title: "Which dialect is it?", text: messageOf(error) }, DIALECTS);
    return dialect && { ...project, reading: { ...project.reading, dialect } };
  }
  report(error);
  return undefined;
}
