// Lone queries, characters and worlds: that each argument and field reaches the engine, and each answer comes back.

import { expect, test } from "@playwright/test";
import { Character, Hit, Mesh, Source, type Touch, World, init } from "kcol/full";
import { Quaternion, Sphere, Vector3 } from "three";

import { FLOOR, floor } from "./scenes";

const ABOVE = [1, 2, -3];
const BELOW = [1, -2, -3];
const DOWN = [0, -1, 0];

test.beforeAll(() => init());

test("a lone query takes any kind of point, and gives null for a miss", () => {
  const mesh = floor();
  const hit = { t: 0.5, distance: 2, point: [1, 0, -3], normal: [0, 1, 0], prism: 1, object: null, body: null };
  expect(mesh.ray(new Vector3(1, 2, -3), new Float32Array(BELOW))).toMatchObject(hit);
  expect(mesh.rayAlong(ABOVE, DOWN)?.distance).toBe(2);
  expect(mesh.sweepAlong(new Sphere(new Vector3(1, 2, -3), 0.5), DOWN, 3)?.t).toBe(0.5);
  expect([mesh.rayAlong(ABOVE, DOWN, 1), mesh.ray(BELOW, ABOVE), mesh.ray([NaN, 0, 0], BELOW)]).toEqual([
    null,
    null,
    null,
  ]);
  expect([mesh.isBlocked(BELOW, ABOVE), mesh.isBlocked(BELOW, ABOVE, { twoSided: true })]).toEqual([false, true]);
  expect([mesh.isBlocked(ABOVE, BELOW, { mask: "road" }), mesh.isBlocked(ABOVE, BELOW, { mask: ~1 })]).toEqual([
    true,
    false,
  ]);
  expect(mesh.nearest(ABOVE)).toMatchObject({ depth: -2, distance: 2 });
  expect([1.5, 2.5].map((limit) => mesh.nearest(ABOVE, { limit })?.distance)).toEqual([undefined, 2]);
  expect(mesh.nearest(ABOVE, { mask: 0 })).toBeNull();
  const slide = { position: [1, 0.5, -3], grounded: true, types: 1, floor: { prism: 1 }, wall: null };
  expect(mesh.moveAndSlide({ center: ABOVE, radius: 0.5 }, BELOW)).toMatchObject(slide);
});

test("a result is new, unless one is given to fill", () => {
  const mesh = floor();
  const hit = new Hit();
  expect(mesh.ray(ABOVE, BELOW)).not.toBe(mesh.ray(ABOVE, BELOW));
  expect(mesh.ray(ABOVE, BELOW, undefined, hit)).toBe(hit);
  const touches: Touch[] = [];
  expect(mesh.overlaps({ center: [0, 0, 0], radius: 1 }, undefined, touches)).toBe(2);
  expect(mesh.overlaps({ center: ABOVE, radius: 2.25 }, undefined, touches)).toBe(1);
  expect(touches.map(({ depth }) => depth)).toEqual([0.25, expect.closeTo(1)]);
});

test("a mesh takes its up, slope, sides, and solid and one-way types", () => {
  const stands = (mesh: Mesh) => mesh.pushOut({ center: [1, 0.4, 0], radius: 0.5 }).grounded;
  expect([floor(), floor({ up: [1, 0.5, 0] }), floor({ up: [1, 0.5, 0], maxSlope: 70 })].map(stands)).toEqual([
    true,
    false,
    true,
  ]);
  expect([floor({ twoSided: true }).isBlocked(BELOW, ABOVE), floor({ solid: 2 }).isBlocked(ABOVE, BELOW)]).toEqual([
    true,
    false,
  ]);
  const jumper = new Character(0.4, 1.8, BELOW);
  jumper.walk(floor({ oneWay: 1 }), [0, 3, 0]);
  expect(jumper.position).toEqual([1, 1, -3]);
});

test("a character reports what it touches, crouches, has any up, and rolls back", () => {
  const world = new World(floor());
  const wall = world.addObject(Mesh.cuboid([1, 4, 4]), [3, 2, 0]);
  const beam = world.addObject(Mesh.cuboid([1, 1, 4]), [-3, 2, 0]);
  const start = [0, 0, 1];
  const hero = new Character(0.5, 2, start);
  expect(hero).toMatchObject({ stepHeight: 0.375, maxSlope: null, up: null, radius: 0.5, height: 2, grounded: false });
  const saved = hero.clone();
  hero.velocity = [5, -1, 0];
  hero.walk(world, [5, -1, 0]);
  expect([hero.position, hero.velocity, hero.floor()?.object, start]).toEqual([[2, 0, 1], [0, 0, 0], null, [0, 0, 1]]);
  expect(hero.walls()[0]?.object).toBe(wall);
  expect(hero.hits().some(({ object }) => object === wall)).toBe(true);

  expect(hero.setHeight(world, 1)).toBe(true);
  hero.walk(world, [-5, 0, 0]);
  expect([hero.setHeight(world, 2), hero.height]).toEqual([false, 1]);
  hero.walk(world, [0, 2, 0]);
  expect(hero.ceiling()?.object).toBe(beam);

  expect(hero.copy(saved)).toMatchObject({ position: start, height: 2 });
  hero.up = [-1, 0, 0];
  hero.position = [0, 2, 0];
  hero.walk(world, [9, 0, 0]);
  expect(hero.floor()?.object).toBe(wall);
});

test("a world's bodies have their fields, and queries tell them apart", () => {
  const world = new World(floor());
  const turn = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), Math.PI);
  const hitboxes = [0, 2].map((x) => ({ center: [x, 0, 0], radius: 0.5 }));
  const pair = world.addBody(hitboxes, [0, 0.5, 0], { rotation: turn, layers: 2, mass: Infinity });
  const look = (options = {}) => world.ray([-9, 0.5, 0], [9, 0.5, 0], options);
  expect(look()).toMatchObject({ prism: -1, bodyHitbox: 1, distance: 6.5 });
  expect(look()?.body).toBe(pair);
  expect([look({ bodies: 1 }), look({ except: pair })]).toEqual([null, null]);

  const passers = [{ kind: "ghost" }, { owner: pair }, { collidesWith: 1 }, {}] as const;
  const ends = passers.map((options) => {
    const ball = world.addBody(0.5, [0, 0.5, -4], { velocity: [0, -1, 8], ...options });
    world.advance(1);
    expect(ball.outcome().types).toBe(1);
    const end = [Math.round(ball.position[2]), ball.contacts().some(({ body }) => body === pair)];
    ball.remove();
    return end;
  });
  expect(ends).toEqual([
    [4, false],
    [4, false],
    [4, false],
    [-1, true],
  ]);
});

test("an object is scaled, carries a character, and can be teleported without it", () => {
  const world = new World(new Mesh(Source.fromTriangles([])));
  world.up = [0, 0, 2];
  const deck = world.addObject(Mesh.cuboid([1, 1, 1]), [0, 0, 0], { scale: 2, stretch: [4, 4, 1] });
  const hero = world.addCharacter(new Character(0.5, 2, [3, 0, 1]), { velocity: [0, 0, -1] });
  world.advance(0.5);
  deck.position[0] = 1;
  world.advance(0.5);
  expect([world.up, hero.position, deck.velocity]).toEqual([
    [0, 0, 1],
    [4, 0, 1],
    [2, 0, 0],
  ]);
  expect(hero.outcome()).toMatchObject({ grounded: true, carriedVelocity: [2, 0, 0] });
  expect(hero.floor()?.object).toBe(deck);
  expect([hero.setHeight(1), hero.height]).toEqual([true, 1]);
  deck.teleport([50, 0, 0]);
  world.step();
  expect([hero.position, hero.grounded]).toEqual([[4, 0, 1], false]);
  world.setCourse(new Mesh(Source.fromTriangles(FLOOR)));
  expect(world.isBlocked(ABOVE, BELOW)).toBe(true);
});

test("an event names a body that has been removed, and a rollback brings that back", () => {
  const world = new World(floor());
  const coin = world.addBody(1, [0, 1, 0], { kind: "trigger" });
  const ball = world.addBody(0.5, [0, 1, 0]);
  const step = () => world.step().map(({ type, body, trigger, zone }) => [type, body === ball, trigger === coin, zone]);
  expect(step()).toEqual([["enter", true, true, null]]);
  const saved = world.save(world.save());
  ball.mass = 5;
  coin.remove();
  const late = world.addBody(0.5, [5, 1, 0]);
  expect(step()).toEqual([["exit", true, true, null]]);
  expect(() => coin.outcome()).toThrow("no longer in its world");

  world.restore(saved);
  expect([coin.removed, late.removed, ball.mass, step()]).toEqual([false, true, 1, []]);
  expect(() => new World(floor()).restore(saved)).toThrow("this world's `save`");
});
