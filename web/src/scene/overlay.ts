import {
  type Box3,
  BufferGeometry,
  Color,
  ConeGeometry,
  DoubleSide,
  Group,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  SphereGeometry,
  Vector3,
} from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";

import type { Face } from "../course";
import { Dots } from "./dots";
import type { Drawn, Stage } from "./stage";

/** The value of one of the style sheet's colours, so that the scene and its keys in the panels agree. */
export const themeColor = (name: string): Color =>
  new Color(getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());

const THROUGH_EVERYTHING = { transparent: true, depthTest: false, depthWrite: false };

/** Marks drawn over the course. They show through it, since what they mark is often buried. */
export class Overlay {
  private readonly group = new Group();
  private readonly objects: Drawn[] = [];

  constructor(private readonly stage: Stage) {
    stage.scene.add(this.group);
  }

  set isVisible(isVisible: boolean) {
    this.group.visible = isVisible;
    this.stage.redraw();
  }

  clear(): void {
    for (const object of this.objects.splice(0)) this.stage.discard(object);
  }

  /** Each pair of `ends` is a segment. `width` is in CSS pixels. */
  lines(ends: Vector3[], color: Color, width: number): void {
    if (ends.length === 0) return;
    const geometry = new LineSegmentsGeometry().setPositions(ends.flatMap((end) => end.toArray()));
    this.add(new LineSegments2(geometry, new LineMaterial({ color, linewidth: width, ...THROUGH_EVERYTHING })), 2);
  }

  faces(faces: Face[], color: Color, { opacity, width } = { opacity: 0.4, width: 2 }): void {
    const geometry = new BufferGeometry().setFromPoints(faces.flatMap((face) => face.corners));
    const style = { color, opacity, side: DoubleSide, forceSinglePass: true, ...THROUGH_EVERYTHING };
    this.add(new Mesh(geometry, new MeshBasicMaterial(style)), 1);
    this.lines(
      faces.flatMap((face) => outline(face.corners)),
      color,
      width,
    );
  }

  /** The part that has sunk into the course is fainter than the rest. */
  sphere(center: Vector3, radius: number, color: Color, opacity = 0.55): void {
    const sunk = new MeshBasicMaterial({ color, opacity: opacity / 3, ...THROUGH_EVERYTHING });
    const clear = new MeshLambertMaterial({ color, opacity, transparent: true, depthWrite: false });
    for (const material of [sunk, clear]) {
      const mesh = new Mesh(new SphereGeometry(radius, 40, 20), material);
      mesh.position.copy(center);
      this.add(mesh, 1.5);
    }
  }

  arrow(from: Vector3, to: Vector3, color: Color, headLength: number): void {
    const direction = to.clone().sub(from);
    const length = Math.min(headLength, direction.length() / 2);
    if (length === 0) return;
    const geometry = new ConeGeometry(length / 2.5, length, 16).translate(0, -length / 2, 0);
    const head = new Mesh(geometry, new MeshBasicMaterial({ color, ...THROUGH_EVERYTHING }));
    head.position.copy(to);
    head.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), direction.normalize());
    this.add(head, 2);
    this.lines([from, to.clone().addScaledVector(direction, -length)], color, 3);
  }

  box({ min, max }: Box3, color: Color): void {
    const corner = (bits: number) =>
      new Vector3((bits & 1 ? max : min).x, (bits & 2 ? max : min).y, (bits & 4 ? max : min).z);
    const edgesFrom = (bits: number) => [1, 2, 4].flatMap((axis) => (bits & axis ? [] : [bits, bits | axis]));
    this.lines([0, 1, 2, 3, 4, 5, 6].flatMap(edgesFrom).map(corner), color, 1.5);
  }

  dots(points: Vector3[], color: Color, size: number): void {
    const dots = new Dots(points.length, { isOutlined: true });
    points.forEach((point, index) => dots.setDot(index, point, color, size));
    this.add(dots, dots.renderOrder);
  }

  private add(object: Drawn, renderOrder: number): void {
    object.renderOrder = renderOrder;
    this.objects.push(object);
    this.group.add(object);
    this.stage.redraw();
  }
}

function outline(corners: Vector3[]): Vector3[] {
  return corners.flatMap((corner, index) => [corners.at(index - 1) ?? corner, corner]);
}
