// Times kcol's lone calls beside three-mesh-bvh's and rapier.js's, on an OBJ level.
// Usage: node scripts/bench.js [LEVEL.obj [METRES_PER_UNIT]]

import { readFileSync } from "node:fs";

import RAPIER from "@dimforge/rapier3d-compat";
import { Character, Hit, Mesh, Source, init } from "kcol";
import { BufferAttribute, BufferGeometry, FrontSide, Ray, Sphere, Triangle, Vector3 } from "three";
import { MeshBVH } from "three-mesh-bvh";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";

const QUERIES = 2048;
const WALKERS = 16;
const FRAMES = 60;
const PASSES = 20;
const REACH = 3;
const RADIUS = 0.4;
const HEIGHT = 1.8;
const DT = 1 / 60;

await Promise.all([init(), RAPIER.init()]);
const [path, scale = path ? "1" : "0.01"] = process.argv.slice(2);
const model = new OBJLoader().parse(readFileSync(path ?? new URL("../../data/demo.obj", import.meta.url), "utf8"));
model.scale.setScalar(Number(scale));

// Every side gets the same triangles.
const { corners, normals } = Mesh.fromThree(model).faces();
const mesh = new Mesh(Source.fromTriangles(corners));
const bvh = new MeshBVH(new BufferGeometry().setAttribute("position", new BufferAttribute(corners, 3)));
const physics = new RAPIER.World({ x: 0, y: 0, z: 0 });
const indices = Uint32Array.from({ length: corners.length / 3 }, (_, index) => index);
physics.createCollider(RAPIER.ColliderDesc.trimesh(corners, indices));
physics.step();

let seed = 1;
const random = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;

const floors = Array.from({ length: normals.length / 3 }, (_, face) => face)
  .filter((face) => Number(normals[3 * face + 1]) > 0.8)
  .map((face) => new Triangle(...[0, 3, 6].map((corner) => new Vector3().fromArray(corners, 9 * face + corner))));
const floorArea = floors.reduce((sum, floor) => sum + floor.getArea(), 0);

/** A point `height` above a floor. Each square metre of floor is as likely as any other. */
function aboveFloor(/** @type {number} */ height) {
  let area = random() * floorArea;
  const { a, b, c } = floors.find((floor) => (area -= floor.getArea()) <= 0) ?? new Triangle();
  const point = a.clone().lerp(b.clone().lerp(c, random()), Math.sqrt(random()));
  return point.setY(point.y + height);
}

const rays = Array.from({ length: QUERIES }, () => {
  const direction = new Vector3().setFromSphericalCoords(1, Math.acos(2 * random() - 1), 2 * Math.PI * random());
  const ray = new Ray(aboveFloor(1), direction);
  return { ray, end: ray.at(REACH, new Vector3()), rapier: new RAPIER.Ray(ray.origin, direction) };
});
const spheres = Array.from({ length: QUERIES }, () => new Sphere(aboveFloor(0.6 * random()), RADIUS));
const walks = Array.from({ length: WALKERS }, () => ({ feet: aboveFloor(0.1), heading: 2 * Math.PI * random() }));

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} count
 */
const sumOver = (items, count) => () => items.reduce((sum, item) => sum + count(item), 0);

const hit = new Hit();
/** @type {import("kcol").Touch[]} */
const touches = [];
const nearest = new Vector3();

/** It only counts the triangles, where kcol also gives each one's depth, point and normal. */
function bvhOverlaps(/** @type {Sphere} */ sphere) {
  let count = 0;
  bvh.shapecast({
    intersectsBounds: (box) => box.intersectsSphere(sphere),
    intersectsTriangle: (triangle) => {
      if (sphere.containsPoint(triangle.closestPointToPoint(sphere.center, nearest))) count++;
    },
  });
  return count;
}

/**
 * Runs each walker in a wide circle at 5 m/s, and counts the frames that end on the ground.
 * @param {(feet: Vector3) => void} place
 * @param {(move: Vector3) => boolean} walk
 */
function walking(place, walk) {
  const move = new Vector3();
  return sumOver(walks, ({ feet, heading }) => {
    place(feet);
    let grounded = 0;
    for (let frame = 0, fall = 0; frame < FRAMES; frame++) {
      fall += 20 * DT;
      const angle = heading + frame * DT;
      if (walk(move.set(5 * Math.cos(angle), -fall, 5 * Math.sin(angle)).multiplyScalar(DT))) {
        grounded++;
        fall = 0;
      }
    }
    return grounded;
  });
}

const hero = new Character(RADIUS, HEIGHT, [0, 0, 0]);
const kcolWalks = walking(
  (feet) => (hero.position = feet),
  (move) => {
    hero.walk(mesh, move);
    return hero.grounded;
  },
);

const capsule = physics.createCollider(RAPIER.ColliderDesc.capsule(HEIGHT / 2 - RADIUS, RADIUS));
const controller = physics.createCharacterController(0.01);
controller.enableAutostep(hero.stepHeight, RADIUS / 4, false);
controller.enableSnapToGround(hero.stepHeight);
controller.setMaxSlopeClimbAngle((50 * Math.PI) / 180);
const middle = new Vector3();
const rapierWalks = walking(
  (feet) => capsule.setTranslation(middle.copy(feet).setY(feet.y + HEIGHT / 2)),
  (move) => {
    controller.computeColliderMovement(capsule, move);
    capsule.setTranslation(middle.add(controller.computedMovement()));
    return controller.computedGrounded();
  },
);

/**
 * Prints the processor time of each side's best pass. The sides take turns, so that a busy machine slows them alike.
 * @param {string} title
 * @param {number} calls
 * @param {Record<string, () => number>} sides
 */
function compare(title, calls, sides) {
  const rows = Object.entries(sides).map(([name, run]) => ({ name, run, best: Infinity, count: 0 }));
  for (let pass = 0; pass < PASSES; pass++) {
    for (const row of rows) {
      const start = process.cpuUsage();
      row.count = row.run();
      const { user, system } = process.cpuUsage(start);
      row.best = Math.min(row.best, user + system);
    }
  }
  for (const { name, best, count } of rows) {
    const ratio = best / Number(rows[0]?.best);
    console.log(`| ${title} | ${name} | ${count} | ${(best / calls).toFixed(2)} | ${ratio.toFixed(1)}x |`);
  }
}

console.log(`${normals.length / 3} triangles\n`);
console.log("| call | library | hits, touches or grounded frames | µs | time beside kcol's |");
console.log("| --- | --- | ---: | ---: | ---: |");
compare("a ray of 3 m", QUERIES, {
  kcol: sumOver(rays, ({ ray, end }) => (mesh.ray(ray.origin, end) ? 1 : 0)),
  "kcol, with `into`": sumOver(rays, ({ ray, end }) => (mesh.ray(ray.origin, end, undefined, hit) ? 1 : 0)),
  "three-mesh-bvh": sumOver(rays, ({ ray }) => (bvh.raycastFirst(ray, FrontSide, 0, REACH) ? 1 : 0)),
  "rapier.js": sumOver(rays, ({ rapier }) => (physics.castRayAndGetNormal(rapier, REACH, false) ? 1 : 0)),
});
compare("a sphere's overlaps", QUERIES, {
  kcol: sumOver(spheres, (sphere) => mesh.overlaps(sphere).length),
  "kcol, with `into`": sumOver(spheres, (sphere) => mesh.overlaps(sphere, undefined, touches)),
  "three-mesh-bvh": sumOver(spheres, bvhOverlaps),
});
compare("a character's frame", WALKERS * FRAMES, { kcol: kcolWalks, "rapier.js": rapierWalks });
