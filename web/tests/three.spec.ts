// `Mesh.fromThree` must give what three.js draws. Its own `Raycaster` is the judge where it can be.

import { expect, test } from "@playwright/test";
import { Hit, Mesh, type ThreeOptions, World, init } from "kcol/full";
import * as THREE from "three";

const tile = () => new THREE.PlaneGeometry(2, 2).rotateX(-Math.PI / 2);
const paint = (options?: THREE.MeshBasicMaterialParameters) => new THREE.MeshBasicMaterial(options);
const moved = (x: number, y: number) => new THREE.Matrix4().makeTranslation(x, y, 0);
const heightAt = (mesh: Mesh, x: number) => mesh.ray([x, 9, 0.3], [x, -9, 0.3])?.point[1];
const triangleCount = (root: THREE.Object3D, options?: ThreeOptions) =>
  Mesh.fromThree(root, options).faces().prisms.length;

const objects: Record<string, () => THREE.Object3D> = {
  "a mirrored floor": () => new THREE.Mesh(tile()).translateX(0.5),
  "an interleaved floor": () => {
    const geometry = tile();
    const padded = [...geometry.getAttribute("position").array].flatMap((number, at) =>
      at % 3 ? [number] : [7, number],
    );
    const buffer = new THREE.InterleavedBuffer(new Float32Array(padded), 4);
    return new THREE.Mesh(geometry.setAttribute("position", new THREE.InterleavedBufferAttribute(buffer, 3, 1)));
  },
  "a quantised floor": () => {
    const geometry = tile();
    const quantised = Int16Array.from(geometry.getAttribute("position").array, (number) => 32767 * number);
    return new THREE.Mesh(geometry.setAttribute("position", new THREE.BufferAttribute(quantised, 3, true)));
  },
  "the back of a sphere": () => new THREE.Mesh(new THREE.SphereGeometry(2), paint({ side: THREE.BackSide })),
  "a double-sided ceiling": () => new THREE.Mesh(tile().rotateX(Math.PI), paint({ side: THREE.DoubleSide })),
  "a draw range": () => {
    const geometry = tile().toNonIndexed();
    geometry.setDrawRange(3, 3);
    return new THREE.Mesh(geometry);
  },
  instances: () => {
    const mesh = new THREE.InstancedMesh(tile(), paint(), 3);
    [-2, 0, 2].forEach((x, index) => mesh.setMatrixAt(index, moved(x, index)));
    mesh.count = 2;
    return mesh;
  },
  "a batch": () => {
    const mesh = new THREE.BatchedMesh(4, 99, 99, paint());
    const shapes = [mesh.addGeometry(tile()), mesh.addGeometry(new THREE.BoxGeometry())];
    [-2, 0, 1, 2].forEach((x, id) => mesh.setMatrixAt(mesh.addInstance(Number(shapes[id % 2])), moved(x, id)));
    return mesh.deleteInstance(0).setVisibleAt(1, false);
  },
  "a morphed floor": () => {
    const geometry = tile();
    geometry.morphAttributes.position = [tile().translate(0, 2, 0).getAttribute("position")];
    return Object.assign(new THREE.Mesh(geometry), { morphTargetInfluences: [0.5] });
  },
  "a skinned floor": () => {
    const geometry = tile();
    geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(new Array<number>(16).fill(0), 4));
    geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(new Array<number>(16).fill(0.25), 4));
    const bone = new THREE.Bone();
    const mesh = new THREE.SkinnedMesh(geometry).add(bone);
    mesh.bind(new THREE.Skeleton([bone]));
    bone.position.y = 2;
    return mesh;
  },
};

test.beforeAll(() => init());

for (const [name, make] of Object.entries(objects)) {
  test(`${name} is hit where three.js hits it, mirrored or not`, () => {
    for (const mirror of [1, -1]) {
      const object = make();
      const parent = new THREE.Group().add(object).rotateZ(0.1).translateY(1);
      parent.scale.set(1.5 * mirror, 1, 2);
      const mesh = Mesh.fromThree(object);
      let hits = 0;
      for (let x = -4.1; x < 4; x += 0.5) {
        const [drawn] = new THREE.Raycaster(new THREE.Vector3(x, 9, 0.3), new THREE.Vector3(0, -1, 0)).intersectObject(
          object,
        );
        expect(heightAt(mesh, x)).toEqual(drawn && expect.closeTo(drawn.point.y, 4));
        hits += drawn ? 1 : 0;
      }
      expect(hits).toBeGreaterThan(0);
    }
  });
}

test("what is not drawn as triangles is left out, unless it is asked for", () => {
  const hidden = new THREE.Group().add(new THREE.Mesh(tile()));
  hidden.visible = false;
  const lod = new THREE.LOD().addLevel(new THREE.Mesh(tile()), 0).addLevel(new THREE.Mesh(tile()), 50);
  const unpainted = new THREE.Mesh(tile(), paint({ visible: false }));
  const root = new THREE.Group().add(
    hidden,
    lod,
    unpainted,
    new THREE.Line(tile()),
    new THREE.Mesh(),
    new THREE.PointLight(),
  );
  expect([triangleCount(root), triangleCount(root, { hidden: true })]).toEqual([2, 6]);
  expect(triangleCount(root, { hidden: true, filter: (object) => object !== lod })).toBe(4);
  expect(() => Mesh.fromThree(root, { attribute: 0 as never })).toThrow("`attribute` is 0; give a function");
  expect(() => Mesh.fromThree(hidden)).toThrow("{ hidden: true }");
  expect(() => Mesh.fromThree(tile() as never)).toThrow("`root` is of type PlaneGeometry; give a three.js Object3D");
});

test("a hit has its object's and its material's names, and the attribute that they were given", () => {
  const materials = ["a", "b", "ice", "d", "e", "f"].map((name) => paint({ name }));
  const box = Object.assign(new THREE.Mesh(new THREE.BoxGeometry(), materials), { name: "Rink" }).translateY(3);
  const mesh = Mesh.fromThree(box, { attribute: (_, { name }) => (name === "ice" ? 5 : 0) });
  const hits = mesh.castAll([0.1, 9, 0.3], [0.1, -9, 0.3]);
  expect(hits.map((hit) => [hit.attribute, mesh.nameOf(hit)])).toEqual([[5, { group: "Rink", material: "ice" }]]);
  expect([heightAt(mesh, 0), heightAt(Mesh.fromThree(box, { local: true }), 0)]).toEqual([3.5, 0.5]);
});

test("a hit on an object never takes the name of another, after a rollback or in another scene", () => {
  const named = (name: string) => Mesh.fromThree(Object.assign(new THREE.Mesh(tile()), { name }));
  const world = new World(named("Course"));
  const saved = world.save();
  world.addObject(named("Lift"), [0, 3, 0]);
  const hit = new Hit();
  world.ray([0.1, 9, 0.3], [0.1, 1, 0.3], undefined, hit);
  expect([world.nameOf(hit)?.group, named("Other").nameOf(hit)]).toEqual(["Lift", null]);
  world.restore(saved);
  world.addObject(named("Door"), [0, 3, 0]);
  expect(world.nameOf(hit)).toBeNull();
});

test("a closed, double-sided room is hit from inside only with `twoSided`", () => {
  const room = new THREE.Mesh(new THREE.BoxGeometry(4, 4, 4), paint({ side: THREE.DoubleSide }));
  const floorOf = (mesh: Mesh) => mesh.rayAlong([0.1, 0, 0.3], [0, -1, 0])?.distance;
  expect([floorOf(Mesh.fromThree(room)), floorOf(Mesh.fromThree(room, { twoSided: true }))]).toEqual([undefined, 2]);
});
