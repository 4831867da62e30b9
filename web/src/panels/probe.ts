import { Object3D, Vector3 } from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";

import type { Picked, Rule } from "#engine";

import { type OpenCourse, toVector3 } from "../course";
import type { ProbeQuery } from "../engine/worker";
import { Overlay } from "../scene/overlay";
import { button, choose, chosen, element, fill, input, node, rounded } from "../ui/dom";
import { Progress, messageOf } from "../ui/notices";
import type { Viewer } from "../viewer";
import type { FaceCard } from "./face";
import { describeAnswer, drawAnswer } from "./probe-answer";

const AXES = ["x", "y", "z"] as const;
/** In Mario Kart Wii's units. */
const DEFAULT_RADIUS = 150;
/** The camera's distance from the probe, in radii. */
const CLOSE_UP = 14;

/** A sphere that the user moves, with what it touches. */
export class Probe {
  private readonly overlay: Overlay;
  private readonly handle = new Object3D();
  private readonly gizmo: TransformControls;
  private readonly center = new Vector3();
  private readonly previous = new Vector3();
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
    this.gizmo.addEventListener("dragging-changed", () => camera.lock(this.gizmo.dragging));
    this.gizmo.addEventListener("objectChange", () => this.moveTo(this.handle.position));
    stage.scene.add(this.handle, this.gizmo.getHelper());

    node("probe-panel").addEventListener("input", ({ target }) => {
      const typed = new Vector3(...AXES.map((axis) => input(`probe-${axis}`).valueAsNumber));
      const isCoordinate = AXES.some((axis) => target === input(`probe-${axis}`));
      if (!isCoordinate) void this.refresh();
      else if (Number.isFinite(typed.length())) this.moveTo(typed);
    });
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
    this.center.copy(toVector3(point)).addScaledVector(toVector3(normal), 1.5 * this.radius);
    this.moveTo(toVector3(point).addScaledVector(toVector3(normal), 0.6 * this.radius));
  }

  /** Moves it by a share of the camera's distance, so that the speed suits what is in view. */
  nudge(step: Vector3): void {
    const { camera } = this.viewer;
    this.moveTo(camera.toWorld(step, true).multiplyScalar(camera.distance).add(this.center));
  }

  /** Repeats a finding's query, under the game's rules. */
  reproduce(center: Vector3, radius: number, previous: Vector3 | undefined): void {
    input("probe-radius").valueAsNumber = radius;
    choose("probe-rules", "game");
    choose("probe-rule", previous ? "moving" : "still");
    this.center.copy(previous ?? center);
    this.moveTo(center);
    this.viewer.tabs.select("probe");
  }

  private moveTo(center: Vector3): void {
    this.previous.copy(this.center);
    this.handle.position.copy(this.center.copy(center));
    this.isPlaced = true;
    for (const axis of AXES) {
      const field = input(`probe-${axis}`);
      if (field !== document.activeElement) field.value = rounded(center[axis], this.radius < 10 ? 3 : 1);
    }
    void this.refresh();
  }

  private flyThere(): void {
    const { camera, course } = this.viewer;
    camera.flyTo(camera.closeUp(this.center, CLOSE_UP * (this.radius || DEFAULT_RADIUS * (course?.scale ?? 1))));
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
    this.isStale = true;
    if (!course || this.asking === course) return;
    this.asking = course;
    // A model's first query under the game's rules builds it.
    const progress = new Progress(1);
    progress.step("Preparing the game's rules");
    while (this.isStale) {
      this.isStale = false;
      const query: ProbeQuery = {
        center: this.center.toArray(),
        previous: this.previous.toArray(),
        radius: this.radius,
        rule: chosen("probe-rule") as Rule,
        hasGameRules: chosen("probe-rules") === "game",
      };
      try {
        const answer = await Promise.race([course.engine.api.probe(query), course.engine.closed]);
        if (!answer) break;
        drawAnswer(this.overlay, course, query, answer);
        describeAnswer(course, query, answer, (prism) => this.faceCard.select(prism));
      } catch (error) {
        this.overlay.clear();
        fill(node("probe-answer"), element("p", { className: "error" }, messageOf(error)));
      } finally {
        progress.end();
      }
    }
    if (this.asking === course) this.asking = undefined;
  }
}
