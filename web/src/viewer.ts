import { Ray, type Vector2, Vector3 } from "three";

import type { Picked } from "#engine";

import type { OpenCourse } from "./course";
import { CameraRig } from "./scene/camera";
import { CourseView } from "./scene/course-view";
import { Stage } from "./scene/stage";
import { byId, node } from "./ui/dom";
import { Keys } from "./ui/keys";
import { Tabs } from "./ui/tabs";

/** `isRevision` says that it is the last course again, fixed or with another file, so the view should stay. */
type CourseListener = (course: OpenCourse, isRevision: boolean) => void;

/** What the panels share: the course, its picture, the camera and the keyboard. */
export class Viewer {
  readonly stage = new Stage(byId("canvas", HTMLCanvasElement), node("free-area"));
  readonly camera = new CameraRig(this.stage);
  readonly courseView = new CourseView(this.stage);
  readonly keys = new Keys(this.stage.canvas);
  readonly tabs = new Tabs();
  course: OpenCourse | undefined;
  private readonly listeners: CourseListener[] = [];

  onCourse(listener: CourseListener): void {
    this.listeners.push(listener);
  }

  show(course: OpenCourse, isSameCourse: boolean): void {
    // A new scale or up axis takes the course out of view.
    const isRevision = isSameCourse && this.course?.liesLike(course) === true;
    this.course?.engine.close();
    this.course = course;
    this.courseView.show(course);
    this.camera.setBounds(course.bounds);
    if (!isRevision) this.camera.jumpTo(this.camera.overview(this.courseView.landmarks()));
    for (const listener of this.listeners) listener(course, isRevision);
  }

  showAll(): void {
    this.camera.flyTo(this.camera.overview(this.courseView.landmarks()));
  }

  /** The face that is seen at a point of the window. */
  async pick(point: Vector2): Promise<Picked | undefined> {
    if (!this.course) return undefined;
    const box = this.courseView.sliced(this.course.bounds);
    const ray = this.camera.rayThrough(point);
    const beyond = ray.at(box.distanceToPoint(ray.origin) + 2 * box.getSize(new Vector3()).length(), new Vector3());
    const from = box.containsPoint(ray.origin) ? ray.origin : ray.intersectBox(box, new Vector3());
    const to = new Ray(beyond, ray.direction.clone().negate()).intersectBox(box, new Vector3());
    if (!from || !to) return undefined;
    const { hidden, showsBacks } = this.courseView.display;
    return this.course.engine.api.pick([from.toArray(), to.toArray()], [...hidden], showsBacks);
  }
}
