// Wrong input is an error that names the cure, and the module goes on.

import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

import { expect, test } from "@playwright/test";
import { Character, GameMesh, Mesh, Source, World, build, check, init } from "kcol/full";
import { BufferAttribute, Vector3 } from "three";

import { FLOOR, floor } from "./scenes";

const UP = [0, 1, 0];
const DOWN = [0, -1, 0];
const DEMO = readFileSync(new URL("../../data/demo.kcl", import.meta.url));

test.beforeAll(() => init());
test.afterEach(() => expect(floor().ray(UP, DOWN)?.distance).toBe(1));

test("what is not an array of the right numbers is refused", () => {
  const corners = new Float32Array(FLOOR);
  const others = [new BufferAttribute(corners, 3), corners.buffer, new Vector3(), new Int16Array(FLOOR), "abc", null];
  for (const other of others as never[]) {
    expect(() => Source.fromTriangles(other)).toThrow(/`positions` is .*; give a Float32Array/);
    expect(() => floor().cast([0, 1, 0, 0], other)).toThrow("`targets` is");
  }
  expect(() => floor().contacts([[0, 0, 0, 1]] as never)).toThrow("`spheres[0]` is [0, 0, 0, 1]; give a number");
  expect(() => Source.fromTriangles(FLOOR, new BufferAttribute(corners, 1) as never)).toThrow("`indices` is");
  expect(() => Source.fromTriangles(FLOOR, [0, 1, 2.5])).toThrow("is 2.5; give a whole number");
  expect(() => Source.fromTriangles(FLOOR, null, [0, 70_000])).toThrow("is 70000; give a whole number from 0 to 65535");
  for (const point of [[0, 1], [0, 1, "2"], [0, 1, 2, 3], { x: 0, y: 1 }, "abc", 5, undefined] as never[]) {
    expect(() => floor().ray(point, DOWN)).toThrow(/`from` is .*; give an array of three numbers/);
    expect(() => new Character(0.4, 1.8, UP).walk(floor(), point)).toThrow("`displacement` is");
  }
});

test("an unknown option, or a wrong value of one, is refused", () => {
  const source = Source.fromTriangles(FLOOR);
  const world = new World(floor());
  const typo = { twosided: true } as never;
  const calls = [
    () => floor(typo),
    () => floor().ray(UP, DOWN, typo),
    () => floor().cast([], [], typo),
    () => floor().slide([], [], typo),
    () => floor().contacts([], typo),
    () => world.overlaps(UP, typo),
    () => world.addBody(1, UP, typo),
    () => world.addObject(floor(), UP, typo),
    () => world.addCharacter(new Character(0.4, 1.8, UP), typo),
    () => new GameMesh(source).contacts([], typo),
    () => Source.open("a.kcl", { "a.kcl": DEMO }, typo),
    () => build(source, typo),
    () => build(source, { edits: [typo] }),
    () => check(source, typo),
  ];
  for (const call of calls) expect(call).toThrow("there is no option `twosided`; choose from: ");
  expect(() => world.ray(UP, DOWN, { mask: 2 ** 32 })).toThrow("32 bits");
  expect(() => world.ray(UP, DOWN, { mask: "lava" })).toThrow("`lava` is no mask");
  expect(() => world.ray(UP, DOWN, { twoSided: "no" as never })).toThrow("true or false");
  expect(() => world.addBody(1, UP, { kind: "sensor" as never })).toThrow("one of: solid, ghost, trigger");
  expect(() => world.addBody(-1, UP)).toThrow("radius");
  expect(() => world.advance(undefined as never)).toThrow("`dt` is undefined");
  expect(() => (world.up = [0, 0, 0])).toThrow("not zero");
  for (const up of [new Vector3(), new Vector3(0, NaN, 0), new Vector3(0, Infinity, 0)]) {
    expect(() => floor({ up })).toThrow("a finite direction");
    expect(() => (new Character(0.4, 1.8, UP).up = up)).toThrow("a finite direction");
  }
  expect(() => source.select("Door" as never)).toThrow("give a function");
  expect(() => new Character(0.4, 0.5, UP)).toThrow("at least twice the radius");
  expect(world.bodies()).toEqual([]);
});

test("a write to a vector's y is refused by the next move", () => {
  const world = new World(floor());
  const hero = new Character(0.4, 1.8, UP);
  Object.assign(hero.velocity, { y: -1 });
  Object.assign(world.addBody(1, UP).position, { y: 5 });
  expect(() => hero.walk(world, DOWN)).toThrow("write `velocity[1]`");
  expect(() => world.step()).toThrow("write `position[1]`");
});

test("one of kcol's own things in place of another is refused", () => {
  const stranger = new World(floor()).addBody(1, UP);
  const source = Source.fromTriangles(FLOOR);
  expect(() => new World(floor()).ray(UP, DOWN, { except: stranger })).toThrow("a body of this world");
  expect(() => new World(source as never)).toThrow("give a Mesh");
  expect(() => new Mesh(floor() as never)).toThrow("give a Source");
  expect(() => new Character(0.4, 1.8, UP).walk(source as never, DOWN)).toThrow("give a Mesh or a World");
  expect(() => floor().ray(UP, DOWN, undefined, {} as never)).toThrow("`into` is");
});

test("arrays from another realm are read", () => {
  const foreign = (type: string, numbers: Iterable<number>) =>
    runInNewContext(`${type}.from(numbers)`, { numbers }) as never;
  const bytes: Uint8Array<ArrayBuffer> = foreign("Uint8Array", DEMO);
  for (const file of [bytes, bytes.buffer]) expect(Source.open("a.kcl", { "a.kcl": file }).dialect).toBe("wii");
  const mesh = new Mesh(Source.fromTriangles(foreign("Float32Array", FLOOR), foreign("Uint16Array", [0, 1, 2])));
  expect(mesh.contacts([-1, 0.5, 1, 1], { previous: foreign("Float32Array", [-1, 2, 1]) }).depths).toEqual(
    Float32Array.of(0.5),
  );
});

test("any number of errors leaves the module whole", () => {
  const freed = floor();
  const world = new World(freed);
  const hero = new Character(0.4, 1.8, UP);
  freed.free();
  freed.free();
  const calls = [() => freed.contacts([0, 0, 0, 1]), () => hero.walk(freed, DOWN), () => hero.setHeight(world, 0)];
  const messages = new Set<string>();
  for (const call of calls) {
    for (let round = 0; round < 10_000; round++) {
      try {
        call();
      } catch (error) {
        messages.add(String(error));
      }
    }
  }
  expect([...messages]).toEqual([
    expect.stringContaining("has been freed"),
    expect.stringContaining("twice the radius"),
  ]);
  expect(world.isBlocked(UP, DOWN)).toBe(true);
});

test("too many contacts are refused", () => {
  const spheres = new Float32Array(4 * 20_000).map((_, at) => (at % 4 === 3 ? 1e6 : 0));
  const mesh = new Mesh(Source.open("a.kcl", { "a.kcl": DEMO }));
  expect(() => mesh.contacts(spheres, { rule: "overlap" })).toThrow("fewer or smaller spheres");
});
