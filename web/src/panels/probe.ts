import { MathUtils, Object3D, Vector3 } from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";

import type { Picked, Rule } from "#engine";

import { type OpenCourse, toVector3 } from "../course";
import type { ProbeQuery } from "../engine/worker";
import { Overlay } from "../scene/overlay";
import { button, choose, chosen, element, exactly, fill, input, node, rounded } from "../ui/dom";
import { message } from "../ui/messages";
import { Progress, messageOf } from "../ui/notices";
import type { Viewer } from "../viewer";
import type { FaceCard } from "./face";
import { describeAnswer, drawAnswer } from "./probe-answer";

const AXES = ["x", "y", "z"] as const;
/** In Mario Kart Wii's units. */
const DEFAULT_RADIUS = 150;
/** The camera's distance from the probe, in radii. */
const CLOSE_UP = 14;

/** Whether every field had a number. */
const isWhole = (point: Vector3) => Number.isFinite(point.length());

/** Three fields. They are the only record of their point, so the query is always what they show. */
class PointFields {
  private readonly fields: HTMLInputElement[];

  constructor(prefix: string) {
    this.fields = AXES.map((axis) => input(`${prefix}-${axis}`));
  }

  get point(): Vector3 {
    return new Vector3(...this.fields.map((field) => field.valueAsNumber));
  }

  write(point: Vector3, format: (coordinate: number) => string): void {
    this.fields.forEach((field, axis) => (field.value = format(point.getComponent(axis))));
  }
}

/** A sphere that the user moves, with what it touches. */
export class Probe {
  private readonly overlay: Overlay;
  private readonly handle = new Object3D();
  private readonly gizmo: TransformControls;
  private readonly center = new PointFields("probe");
  private readonly previous = new PointFields("probe-previous");
  private isPlaced = false;
  /** The course that is answering a query. Changes meanwhile are gathered into one more. */
  private asking: OpenCourse | undefined;
  private isStale = false;

  constructor(
    private readonly viewer: Viewer,
    private readonly faceCard: FaceCard,
  ) {
    const { stage, camera, tabs } = viewer;
    this.overlay = new Overlay(stage);
    this.gizmo = new TransformControls(stage.camera, stage.canvas);
    this.gizmo.size = 0.7;
    this.gizmo.addEventListener("change", () => stage.redraw());
    this.gizmo.addEventListener("dragging-changed", () => {
      camera.lock(this.gizmo.dragging);
      // A whole drag is one move.
      if (this.gizmo.dragging) this.previous.write(this.center.point, String);
    });
    this.gizmo.addEventListener("objectChange", () => this.move(this.previous.point, this.handle.position));
    stage.scene.add(this.handle, this.gizmo.getHelper());

    node("probe-panel").addEventListener("input", () => void this.refresh());
    button("probe-go").onclick = () => this.flyThere();
    tabs.onChange(() => void this.activate(true));
    viewer.onCourse((course, isRevision) => {
      if (!isRevision) input("probe-radius").valueAsNumber = Number((DEFAULT_RADIUS * course.scale).toPrecision(2));
      this.isPlaced &&= isRevision;
      this.overlay.clear();
      // A new course is first seen whole.
      void this.activate(false);
    });
  }

  get isActive(): boolean {
    return this.viewer.tabs.current === "probe";
  }

  /** Whether the pointer is on the arrows that move it. */
  get isUnderPointer(): boolean {
    return this.isActive && this.gizmo.axis !== null;
  }

  private get radius(): number {
    return Math.max(input("probe-radius").valueAsNumber || 0, 0);
  }

  /** Sinks it a little into a face, so that there is a contact to see. */
  placeOn({ point, normal }: Picked): void {
    const above = (radii: number) => toVector3(point).addScaledVector(toVector3(normal), radii * this.radius);
    this.move(above(1.5), above(0.6));
  }

  /** Moves it by a share of the camera's distance, so that the speed suits what is in view. */
  nudge(step: Vector3): void {
    const { camera } = this.viewer;
    const from = this.center.point;
    if (isWhole(from)) this.move(from, camera.toWorld(step, true).multiplyScalar(camera.distance).add(from));
  }

  /** Repeats a finding's query, under the game's rules. */
  reproduce(center: Vector3, radius: number, previous: Vector3 | undefined): void {
    input("probe-radius").value = exactly(radius);
    choose("probe-rules", "game");
    choose("probe-rule", previous ? "moving" : "still");
    this.move(previous ?? center, center, exactly);
    this.viewer.tabs.select("probe");
  }

  /** By default the numbers are rounded to about a thousandth of the radius, so that they can be read. */
  private move(from: Vector3, to: Vector3, format?: (coordinate: number) => string): void {
    const decimals = MathUtils.clamp(3 - Math.floor(Math.log10(this.radius || 1)), 0, 20);
    format ??= (coordinate) => rounded(coordinate, decimals);
    this.previous.write(from, format);
    this.center.write(to, format);
    this.isPlaced = true;
    void this.refresh();
  }

  private flyThere(): void {
    const { camera, course } = this.viewer;
    camera.flyTo(
      camera.closeUp(this.handle.position, CLOSE_UP * (this.radius || DEFAULT_RADIUS * (course?.scale ?? 1))),
    );
  }

  private async activate(fliesThere: boolean): Promise<void> {
    const { course, stage } = this.viewer;
    this.overlay.isVisible = this.gizmo.enabled = this.isActive;
    if (this.isActive) this.gizmo.attach(this.handle);
    else this.gizmo.detach();
    if (!this.isActive || !course) return;
    if (this.isPlaced) return this.refresh();
    const picked = await this.viewer.pick(stage.center());
    const isOnCourse = picked && !course.isUnseen(course.face(picked.prism)?.attribute ?? 0);
    const start = isOnCourse ? picked : course.firstFloor();
    if (start) this.placeOn(start);
    if (fliesThere) this.flyThere();
  }

  private async refresh(): Promise<void> {
    const { course } = this.viewer;
    node("probe-previous").hidden = chosen("probe-rule") !== "moving";
    if (isWhole(this.center.point)) this.handle.position.copy(this.center.point);
    this.isStale = true;
    if (!course || this.asking === course) return;
    this.asking = course;
    // A model's first query under the game's rules builds it.
    const progress = new Progress(1);
    progress.step("Preparing the game's rules");
    while (this.isStale) {
      this.isStale = false;
      const isMoving = chosen("probe-rule") === "moving";
      const query: ProbeQuery = {
        center: this.center.point.toArray(),
        previous: this.previous.point.toArray(),
        radius: this.radius,
        rule: chosen("probe-rule") as Rule,
        hasGameRules: chosen("probe-rules") === "game",
      };
      try {
        const numbers = [...query.center, input("probe-radius").valueAsNumber, ...(isMoving ? query.previous : [])];
        if (!numbers.every(Number.isFinite)) throw new Error("Give a number in each field.");
        const answer = await Promise.race([course.engine.api.probe(query), course.engine.closed]);
        if (!answer) break;
        drawAnswer(this.overlay, course, query, answer);
        describeAnswer(course, query, answer, (prism) => this.faceCard.select(prism));
      } catch (error) {
        this.overlay.clear();
        fill(node("probe-answer"), element("p", { className: "error" }, ...message(messageOf(error))));
      } finally {
        progress.end();
      }
    }
    if (this.asking === course) this.asking = undefined;
  }
}
