import { type Box3, MathUtils, type Ray, Raycaster, Sphere, Spherical, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { Stage } from "./stage";

export type CameraMode = "orbit" | "fly";

/** Where the camera is, and the point that it looks at. */
export interface View {
  eye: Vector3;
  target: Vector3;
}

const UP = new Vector3(0, 1, 0);
const OVERVIEW_DIRECTION = new Vector3(0.25, 1.3, 1).normalize();
const FLIGHT_SECONDS = 0.7;
const RADIANS_PER_PIXEL = 0.004;

export const prefersStillness = (): boolean => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** How far a wheel has turned. A mouse sends about 100 pixels or 3 lines at once, and a touchpad a few pixels. */
const notchesOf = ({ deltaMode, deltaY }: WheelEvent): number =>
  MathUtils.clamp(deltaY / (deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3), -5, 5);

/** Moves the camera. In orbit it turns about its target, and in flight the target turns about it. */
export class CameraRig {
  /** Called when the user moves the camera. */
  onTakeOver = (): void => undefined;
  private currentMode: CameraMode = "orbit";
  private isLocked = false;
  private readonly orbit: OrbitControls;
  private readonly eye: Vector3;
  private readonly extent = new Sphere(new Vector3(), 1);
  private flight: { from: View; to: View; progress: number } | undefined;

  constructor(private readonly stage: Stage) {
    const { canvas, camera } = stage;
    this.eye = camera.position.set(0, 1, 1);
    this.orbit = new OrbitControls(camera, canvas);
    this.orbit.zoomToCursor = true;
    this.orbit.addEventListener("start", () => this.takeOver());
    this.orbit.addEventListener("change", () => this.fitDepthRange());
    const isFlying = () => this.currentMode === "fly" && !this.isLocked;
    canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (isFlying() && buttons) this.turn(movementX * RADIANS_PER_PIXEL, movementY * RADIANS_PER_PIXEL);
    });
    canvas.addEventListener("wheel", (event) => isFlying() && this.zoom(1.1 ** notchesOf(event)), { passive: true });
    stage.onFrame((seconds) => this.fly(seconds));
  }

  get mode(): CameraMode {
    return this.currentMode;
  }

  set mode(mode: CameraMode) {
    this.currentMode = mode;
    this.lock(this.isLocked);
  }

  get target(): Vector3 {
    return this.orbit.target;
  }

  get distance(): number {
    return this.eye.distanceTo(this.target);
  }

  /** While it is locked, the pointer is dragging something else. */
  lock(isLocked: boolean): void {
    this.isLocked = isLocked;
    this.orbit.enabled = !isLocked && this.currentMode === "orbit";
  }

  setBounds(bounds: Box3): void {
    if (!bounds.isEmpty()) bounds.getBoundingSphere(this.extent);
    this.orbit.minDistance = this.extent.radius * 1e-4;
    this.orbit.maxDistance = this.extent.radius * 20;
  }

  /** The view from which `points` just fill the window. */
  overview(points: Float32Array): View {
    const back = OVERVIEW_DIRECTION;
    const right = UP.clone().cross(back).normalize();
    const up = back.clone().cross(right);
    const { camera, canvas, freeSize } = this.stage;
    const tangentPerPixel = (0.97 * Math.tan(MathUtils.degToRad(camera.fov / 2))) / canvas.clientHeight;
    // Slides a pair of the frustum's planes in until both touch a point. They meet where the camera should be.
    const fit = (axis: Vector3, tangent: number) => {
      const point = new Vector3();
      let high = -Infinity;
      let low = -Infinity;
      for (let index = 0; index < points.length; index += 3) {
        const spread = point.fromArray(points, index).dot(back) * tangent;
        high = Math.max(high, spread + point.dot(axis));
        low = Math.max(low, spread - point.dot(axis));
      }
      return { offset: (high - low) / 2, depth: (high + low) / 2 / tangent };
    };
    if (points.length === 0) return { eye: back.clone(), target: new Vector3() };
    const across = fit(right, tangentPerPixel * freeSize.x);
    const upward = fit(up, tangentPerPixel * freeSize.y);
    const depth = Math.max(across.depth, upward.depth);
    const eye = right.multiplyScalar(across.offset).addScaledVector(up, upward.offset).addScaledVector(back, depth);
    const distance = Math.max(depth - this.extent.center.dot(back), this.extent.radius / 10);
    return { eye, target: eye.clone().addScaledVector(back, -distance) };
  }

  /** The view of `target` from `distance` away, from above and from the side that the camera is on now. */
  closeUp(target: Vector3, distance: number): View {
    const offset = new Spherical().setFromVector3(this.eye.clone().sub(this.target));
    offset.set(distance, MathUtils.clamp(offset.phi, 0.6, 1.1), offset.theta);
    return { eye: new Vector3().setFromSpherical(offset).add(target), target: target.clone() };
  }

  jumpTo({ eye, target }: View): void {
    this.flight = undefined;
    this.eye.copy(eye);
    this.target.copy(target);
    this.apply();
  }

  flyTo(to: View): void {
    this.takeOver();
    if (prefersStillness()) this.jumpTo(to);
    else this.flight = { from: { eye: this.eye.clone(), target: this.target.clone() }, to, progress: 0 };
  }

  /** Turns to the right and downwards, in radians. */
  turn(right: number, down: number): void {
    const isOrbit = this.currentMode === "orbit";
    const pivot = isOrbit ? this.target : this.eye;
    const moved = isOrbit ? this.eye : this.target;
    const offset = new Spherical().setFromVector3(moved.clone().sub(pivot));
    offset.theta += isOrbit ? right : -right;
    offset.phi = MathUtils.clamp(offset.phi + down, 0.01, Math.PI - 0.01);
    moved.setFromSpherical(offset).add(pivot);
    this.takeOver();
    this.apply();
  }

  /** Turns a step to the right (x), up (y) and forward (z) into the course's axes. Forward is level, or as it looks. */
  toWorld(step: Vector3, isLevel: boolean): Vector3 {
    const forward = this.target.clone().sub(this.eye).normalize();
    const right = new Vector3().setFromMatrixColumn(this.stage.camera.matrixWorld, 0);
    if (isLevel) forward.crossVectors(UP, right);
    return right.multiplyScalar(step.x).addScaledVector(UP, step.y).addScaledVector(forward, step.z);
  }

  /** Moves by a share of the distance to the target, so that the speed suits what is in view. */
  move(step: Vector3): void {
    const length = this.currentMode === "orbit" ? this.distance : Math.min(this.distance, this.extent.radius / 3);
    const offset = this.toWorld(step, this.currentMode === "orbit").multiplyScalar(length);
    this.eye.add(offset);
    this.target.add(offset);
    this.takeOver();
    this.apply();
  }

  /** Multiplies the distance to the target, or in flight moves ahead as if it did. */
  zoom(factor: number): void {
    if (this.currentMode === "fly") {
      this.move(new Vector3(0, 0, 1 - factor));
      return;
    }
    this.eye.lerp(this.target, 1 - factor);
    this.takeOver();
    this.apply();
  }

  /** The ray through a point of the window, in CSS pixels. */
  rayThrough({ x, y }: Vector2): Ray {
    const { camera, canvas } = this.stage;
    const raycaster = new Raycaster();
    camera.updateMatrixWorld();
    raycaster.setFromCamera(new Vector2((2 * x) / canvas.clientWidth - 1, 1 - (2 * y) / canvas.clientHeight), camera);
    return raycaster.ray;
  }

  private takeOver(): void {
    this.flight = undefined;
    this.onTakeOver();
  }

  private fly(seconds: number): void {
    const flight = this.flight;
    if (!flight) return;
    flight.progress += seconds / FLIGHT_SECONDS;
    const share = MathUtils.smootherstep(flight.progress, 0, 1);
    this.eye.lerpVectors(flight.from.eye, flight.to.eye, share);
    this.target.lerpVectors(flight.from.target, flight.to.target, share);
    if (flight.progress >= 1) this.flight = undefined;
    this.apply();
  }

  private apply(): void {
    this.orbit.update();
    this.fitDepthRange();
  }

  /** Courses differ in size a thousandfold, so no fixed range would do. */
  private fitDepthRange(): void {
    const { camera } = this.stage;
    camera.near = Math.min(this.distance, this.extent.radius / 4) / 50;
    camera.far = Math.max(this.eye.distanceTo(this.extent.center) + 2 * this.extent.radius, 2 * this.distance);
    camera.updateProjectionMatrix();
    this.stage.redraw();
  }
}
