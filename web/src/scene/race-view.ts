import {
  Box3,
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Color,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  MeshLambertMaterial,
  Quaternion,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import type { RaceData, RaceFrame } from "#engine";

import { Dots } from "./dots";
import type { Stage } from "./stage";

/** Lengths are Mario Kart Wii's, times the race's scale. */
const ITEM_RADIUS = 45;
/** From farther away than this a kart is too small to see, and gets a dot. */
const DOT_DISTANCE = 7000;
/** A longer move from one dot of a trail to the next is a respawn. */
const MAX_TRAIL_STEP = 2500;
/** The platforms would hide a course that is less than this many times their size, so there they are only outlined. */
const MIN_COURSE_IN_PLATFORMS = 4;
const TRAILS = 24;
const TRAIL_LENGTH = 48;
const POSE_SIZE = 7;

const ITEM_COLORS = [0x2ee56b, 0xffe14a, 0x7fd4ff].map((hex) => new Color(hex));
const PLATFORM_COLOR = 0x8f7bd8;

/** Steps of the golden ratio keep the hues of any number of karts apart. */
const kartColor = (kart: number): Color => new Color().setHSL((0.11 + kart * 0.618) % 1, 1, 0.5);

/** One race's karts, items and platforms. */
export class RaceView {
  private readonly group = new Group();
  private readonly karts: InstancedMesh<BufferGeometry, MeshLambertMaterial>;
  private readonly items: InstancedMesh<BufferGeometry, MeshLambertMaterial>;
  private readonly platforms: InstancedMesh<BufferGeometry, MeshLambertMaterial>;
  private readonly dots: Dots;
  private readonly trailDots: Dots;
  private readonly trails: Vector3[][];
  private readonly colors: Color[];

  constructor(
    private readonly stage: Stage,
    private readonly race: RaceData,
    first: RaceFrame,
    course: Box3,
  ) {
    const deck = new BufferGeometry().setAttribute("position", new BufferAttribute(race.platform.corners, 3));
    const sizeOf = (box: Box3) => box.getSize(new Vector3()).length();
    const deckSize = sizeOf(new Box3().setFromArray(race.platform.corners)) * race.scale;
    const wireframe = sizeOf(course) < MIN_COURSE_IN_PLATFORMS * deckSize;
    const deckMaterial = new MeshLambertMaterial({ color: PLATFORM_COLOR, wireframe });
    deck.computeVertexNormals();
    const ball = new IcosahedronGeometry(ITEM_RADIUS, 2);
    this.karts = new InstancedMesh(kartGeometry(), new MeshLambertMaterial({ vertexColors: true }), race.karts);
    this.items = new InstancedMesh(ball, new MeshLambertMaterial(), first.items.length / 3);
    this.platforms = new InstancedMesh(deck, deckMaterial, first.platforms.length / POSE_SIZE);
    this.colors = Array.from({ length: race.karts }, (_, kart) => kartColor(kart));
    this.colors.forEach((color, kart) => this.karts.setColorAt(kart, color));
    for (let item = 0; item < this.items.count; item++) {
      this.items.setColorAt(item, ITEM_COLORS[item % ITEM_COLORS.length] ?? new Color());
    }
    const nearest = DOT_DISTANCE * race.scale;
    this.trails = Array.from({ length: race.karts <= TRAILS ? race.karts : 0 }, () => []);
    this.dots = new Dots(race.karts, { isOutlined: true, nearest });
    this.trailDots = new Dots(this.trails.length * TRAIL_LENGTH, { isOutlined: false, nearest });
    for (const mesh of [this.karts, this.items, this.platforms]) mesh.frustumCulled = false;
    stage.scene.add(this.group.add(this.karts, this.items, this.platforms, this.dots, this.trailDots));
    this.update(first);
  }

  set isVisible(isVisible: boolean) {
    this.group.visible = isVisible;
    this.stage.redraw();
  }

  update(frame: RaceFrame): void {
    this.place(this.karts, frame.karts, POSE_SIZE);
    this.place(this.platforms, frame.platforms, POSE_SIZE);
    this.place(this.items, frame.items, 3);
    const size = Math.max(4, 17 - 3.5 * Math.log10(Math.max(this.race.karts, 12)));
    const position = new Vector3();
    this.colors.forEach((color, kart) => {
      this.dots.setDot(kart, position.fromArray(frame.karts, POSE_SIZE * kart), color, size);
      this.extendTrail(kart, position, color);
    });
    this.stage.redraw();
  }

  dispose(): void {
    for (const mesh of [this.karts, this.items, this.platforms]) mesh.dispose();
    for (const object of [this.karts, this.items, this.platforms, this.dots, this.trailDots]) {
      this.stage.discard(object);
    }
    this.group.removeFromParent();
  }

  private extendTrail(kart: number, position: Vector3, color: Color): void {
    const trail = this.trails[kart];
    if (!trail) return;
    if (trail[0] && trail[0].distanceTo(position) > MAX_TRAIL_STEP * this.race.scale) trail.length = 0;
    trail.unshift(position.clone());
    trail.splice(TRAIL_LENGTH);
    for (let age = 0; age < TRAIL_LENGTH; age++) {
      const size = 1 + 4 * (1 - age / TRAIL_LENGTH);
      this.trailDots.setDot(kart * TRAIL_LENGTH + age, trail[age] ?? position, color, size);
    }
  }

  /** Each row of `poses` is a position, followed by a rotation if it is long enough. */
  private place(mesh: InstancedMesh, poses: Float32Array, rowSize: number): void {
    const matrix = new Matrix4();
    const position = new Vector3();
    const rotation = new Quaternion();
    const scale = new Vector3().setScalar(this.race.scale);
    for (let index = 0; index < mesh.count; index++) {
      position.fromArray(poses, rowSize * index);
      if (rowSize === POSE_SIZE) rotation.fromArray(poses, rowSize * index + 3);
      mesh.setMatrixAt(index, matrix.compose(position, rotation, scale));
    }
    mesh.instanceMatrix.needsUpdate = true;
  }
}

/** A kart that fills its hitboxes. It faces +z, and the road is at y = -55. */
function kartGeometry(): BufferGeometry {
  const shaded = (part: BufferGeometry, shade: number) => {
    const geometry = part.index ? part.toNonIndexed() : part;
    const colors = new Float32Array(geometry.getAttribute("position").array.length).fill(shade);
    return geometry.setAttribute("color", new BufferAttribute(colors, 3));
  };
  const wheel = (x: number, z: number) =>
    shaded(new CylinderGeometry(24, 24, 26, 10).rotateZ(Math.PI / 2).translate(x, -31, z), 0.02);
  return mergeGeometries([
    shaded(new BoxGeometry(84, 32, 150).translate(0, -22, -15), 1),
    shaded(new BoxGeometry(52, 20, 50).translate(0, -28, 80), 1),
    shaded(new BoxGeometry(110, 7, 28).translate(0, 16, -88), 0.6),
    shaded(new BoxGeometry(46, 36, 34).translate(0, 10, -22), 0.12),
    shaded(new IcosahedronGeometry(23, 1).translate(0, 46, -20), 1),
    ...[-56, 56].flatMap((x) => [wheel(x, 55), wheel(x, -55)]),
  ]);
}
