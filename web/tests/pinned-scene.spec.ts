// WebAssembly must give the numbers in data/pinned-scene.tsv. This repeats crates/kcol/tests/pinned_scene.rs.

import { readFileSync } from "node:fs";

import { expect, test } from "@playwright/test";
import { type Body, Character, type Hit, Mesh, Source, World, init } from "kcol/full";

import { FLOOR } from "./scenes";

const RAMP = [2, 0, -3, 2, 0, 3, 8, 2, 3, 2, 0, -3, 8, 2, 3, 8, 2, -3];

type Rows = Record<string, number[]>;

function pinned(wanted: (name: string) => boolean): Rows {
  const text = readFileSync(new URL("../../data/pinned-scene.tsv", import.meta.url), "utf8");
  const lines = text.split(/\r?\n/).map((line) => line.split(/\s+/).filter(Boolean));
  const rows = lines.map(([name = "", ...words]) => [name, words.map((word) => Math.fround(Number(word)))] as const);
  return Object.fromEntries(rows.filter(([name]) => name && wanted(name)));
}

const course = () => new Mesh(Source.fromTriangles([...FLOOR, ...RAMP]));
const hitRow = (hit: Hit | null) => (hit ? [hit.t, hit.distance, ...hit.point, ...hit.normal] : []);
const bodyRow = (body: Body) => [...body.position, ...body.velocity, Number(body.grounded)];

test.beforeAll(() => init());

test("lone queries and a character give Rust's bits", () => {
  const mesh = course();
  const ball = { center: [0, 1, 0.1], radius: 0.3 };
  const sunk = { center: [2.1, 0.2, 0.3], radius: 0.5 };
  const nearest = mesh.nearest([4, 3, 0.3]);
  const hero = new Character(0.4, 1.8, [0, 1, 0]);
  for (let frame = 0; frame < 60; frame++) hero.walk(mesh, [0.1, -0.1, 0.02]);
  expect({
    "mesh/ray": hitRow(mesh.ray([3, 5, 0.3], [4, -1, 0.7])),
    "mesh/miss": hitRow(mesh.ray([3, 5, 0.3], [4, 6, 0.7])),
    "mesh/sphere": hitRow(mesh.sweep(ball, [7, 0.7, 0.2])),
    "mesh/capsule": hitRow(mesh.sweep({ start: [3, 4, 0], end: [4, 5, 1], radius: 0.3 }, [5, -1, 0.2])),
    "mesh/nearest": nearest && [nearest.depth, ...nearest.point, ...nearest.normal],
    "mesh/overlaps": mesh.overlaps(sunk).map(({ depth }) => depth),
    "mesh/push-out": mesh.pushOut(sunk).position,
    "mesh/slide": mesh.moveAndSlide(ball, [7, 0.7, 0.2]).position,
    character: [...hero.position, Number(hero.grounded)],
  }).toEqual(pinned((name) => !name.startsWith("world/")));
});

test("a world gives Rust's bits, and gives them again after a rollback", () => {
  const world = new World(course());
  const lift = world.addObject(Mesh.cuboid([2, 0.5, 2]), [-4, 0.25, 0]);
  world.addObject(Mesh.cuboid([1, 4, 4]).toZone(), [1, 1, 0]);
  const ball = world.addBody(0.5, [-1, 2, 0.1], { velocity: [3, 0, 0], bounce: 0.5 });
  const crate = world.addBody(0.5, [1.5, 0.5, 0], { mass: 2 });
  const rider = world.addCharacter(new Character(0.4, 1.8, [-4, 0.5, 0]));

  function play(first: number, last: number): number[] {
    const events = [];
    for (let frame = first; frame <= last; frame++) {
      lift.position = [-4, 0.25 + frame / 128, frame / 64];
      for (const body of world.bodies()) body.velocity[1] -= 0.25;
      for (const { type, body } of world.advance(1 / 64))
        events.push(frame, Number(type === "enter"), Number(body === crate));
    }
    return events;
  }

  const earlyEvents = play(1, 48);
  const saved = world.save();
  for (let replay = 0; replay < 2; replay++) {
    expect({
      "world/events": [...earlyEvents, ...play(49, 96)],
      "world/ball": bodyRow(ball),
      "world/crate": bodyRow(crate),
      "world/rider": bodyRow(rider),
      "world/ray": hitRow(world.ray([-8, 2, 1.4], [8, 2, 1.4])),
      "world/past": hitRow(world.ray([-8, 2, 1.4], [8, 2, 1.4], { except: rider })),
    }).toEqual(pinned((name) => name.startsWith("world/")));
    world.restore(saved);
  }
});
