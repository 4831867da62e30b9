// The platformer's islands, in metres. The way to the flag runs along -z.

import {
  BoxGeometry,
  type BufferGeometry,
  ConeGeometry,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  type Material,
  Matrix4,
  Mesh,
  MeshLambertMaterial,
  type Object3D,
  TorusGeometry,
} from "three";

import type { Level } from "./game";

type Position = [x: number, y: number, z: number];

const paint = (name: string, color: number) => new MeshLambertMaterial({ name, color, flatShading: true });
const GRASS = paint("grass", 0x6fc25a);
const EARTH = paint("earth", 0x9a7150);
const STONE = paint("stone", 0xcfcabd);
const WOOD = paint("wood", 0xd9883b);
const LEAVES = paint("leaves", 0x2f8f5b);
const RED = paint("cloth", 0xf0483e);
const GOLD = new MeshLambertMaterial({ name: "gold", color: 0xffc928, emissive: 0x805000 });

function at<T extends Object3D>(position: Position, object: T): T {
  object.position.set(...position);
  return object;
}

function copies(geometry: BufferGeometry, material: Material, positions: Position[]): InstancedMesh {
  const mesh = new InstancedMesh(geometry, material, positions.length);
  positions.forEach((position, index) => mesh.setMatrixAt(index, new Matrix4().makeTranslation(...position)));
  return mesh;
}

function island(width: number, top: number, near: number, far: number): Mesh {
  const sides = [EARTH, EARTH, GRASS, EARTH, EARTH, EARTH];
  return at([0, (top - 5) / 2, (near + far) / 2], new Mesh(new BoxGeometry(width, top + 5, near - far), sides));
}

function trees(roots: Position[]): Group {
  const trunks = copies(new CylinderGeometry(0.2, 0.25, 2, 6).translate(0, 1, 0), EARTH, roots);
  return new Group().add(trunks, copies(new ConeGeometry(1.1, 2.8, 7).translate(0, 3.3, 0), LEAVES, roots));
}

function scenery(): Group {
  const steps = Array.from({ length: 6 }, (_, step): Position => [0, 0.25 * step - 0.5, -5.5 - 0.5 * step]);
  const stones = [-19.5, -24].map((z): Position => [0, -2, z]);
  const ramp = at([0, 2.47, -56.1], new Mesh(new BoxGeometry(3, 0.5, 6.5), WOOD));
  ramp.rotation.x = Math.atan2(2.5, 6);
  const grove = trees([
    [4, 0, -1],
    [3.6, 0, -6.5],
    [3, 1.5, -14.5],
    [3, 1.5, -31],
    [3.2, 4, -65],
  ]);
  const mirroredGrove = grove.clone();
  mirroredGrove.scale.x = -1;
  return new Group().add(
    island(11, 0, 6, -8),
    island(8, 1.5, -8, -16),
    island(8, 1.5, -27, -33),
    island(7, 1.5, -47, -53),
    island(9, 4, -59, -67),
    copies(new BoxGeometry(3, 1.49, 1), STONE, steps),
    copies(new CylinderGeometry(1.5, 1.1, 7, 9), STONE, stones),
    ramp,
    grove,
    mirroredGrove,
  );
}

export function makeLevel(): Level {
  const ring = new TorusGeometry(0.3, 0.1, 8, 16);
  const coins: Position[] = [
    [0, 1, -2],
    [0, 2.5, -12],
    [0, 4, -22],
    [0, 2.5, -40],
    [0, 4, -56],
    [-4.5, 2.8, 3],
    [5.2, 3, -29],
  ];
  const pole = at([0, 2, 0], new Mesh(new CylinderGeometry(0.06, 0.06, 4), STONE));
  const cloth = at([0.8, 3.4, 0], new Mesh(new BoxGeometry(1.5, 1, 0.04), RED));
  return {
    scenery: scenery(),
    ferry: at([0, 1.25, -35.1], new Mesh(new BoxGeometry(4, 0.5, 4), WOOD)),
    ball: at([2, 2, -1], new Mesh(new IcosahedronGeometry(0.6, 1), RED)),
    flag: at([0, 4, -63], new Group().add(pole, cloth)),
    coins: coins.map((position) => at(position, new Mesh(ring, GOLD))),
  };
}
