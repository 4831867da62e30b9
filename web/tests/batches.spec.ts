import { expect, test } from "@playwright/test";

import { GameMesh, Mesh, type OpenOptions, Source, build, check, init } from "kcol/full";

const floats = (...numbers: number[]) => new Float32Array(numbers);
const FLOOR = floats(0, 0, 0, 0, 0, 700, 700, 0, 0);

test.beforeAll(() => init());

test("indexed triangles, attributes, masks and thickness reach the engine", () => {
  const source = Source.fromTriangles(FLOOR, new Uint16Array([0, 1, 2]), [0x0c]);
  const sunk = floats(100, -80, 100, 50);
  expect(new Mesh(source).contacts(sunk).prisms).toHaveLength(0);
  const mesh = new Mesh(source, { thickness: 300 });
  expect(mesh.contacts(sunk, { mask: (1 << 31) | (1 << 0x0c) }).depths).toEqual(floats(130));
  expect(mesh.contacts(sunk, { mask: "road" }).offsets).toEqual(new Uint32Array([0, 0]));
  expect(mesh.cast(sunk, floats(100, -900, 100))).toMatchObject({
    found: new Uint8Array([0]),
    prisms: new Int32Array([-1]),
    t: floats(NaN),
  });
  expect(mesh.faces().attributes).toEqual(new Uint16Array([0x0c]));
});

test("only solid types stop a cast with no mask or any slide, and pushes free a sphere from a sharp corner", () => {
  const obj = "v 0 0 0\nv 0 0 700\nv 700 0 0\nusemtl sound_F0018\nf 1 2 3";
  const trigger = new Mesh(Source.open("a.obj", { "a.obj": new TextEncoder().encode(obj) }));
  const [ball, below] = [floats(100, 90, 100, 50), floats(100, -90, 100)];
  expect([...trigger.cast(ball, below).prisms, ...trigger.cast(ball, below, { mask: "all" }).prisms]).toEqual([-1, 0]);
  expect(trigger.slide(ball, below, { mask: "all" })).toMatchObject({
    positions: below,
    types: new Uint32Array([1 << 0x18]),
  });

  const wedge = new Mesh(Source.fromTriangles(floats(...FLOOR, 0, 0, 0, 700, 350, 0, 0, 0, 700)));
  const wedged = floats(180, 45, 100, 50);
  expect(wedge.contacts(wedged).pushes).toBeUndefined();
  const [x = 0, y = 0] = wedge.contacts(wedged, { pushes: true }).pushes ?? [];
  expect([Math.round(180 + x), Math.round(45 + y)]).toEqual([212, 50]);
  expect(new GameMesh(Source.fromTriangles(FLOOR)).contacts(wedged).pushes).toEqual(floats(0, 5, 0));
});

test("a model is opened with its options", () => {
  const text = "v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\ng a_F0003\nusemtl b_F000C\nf 1 2 3";
  const files = { "a.obj": new TextEncoder().encode(text) };
  const attributes = (options: OpenOptions) => [...new Mesh(Source.open("a.obj", files, options)).faces().attributes];
  expect(attributes({ prefer: "material" })).toEqual([0, 0x0c]);
  expect(attributes({ prefer: "group", skipUnflagged: true })).toEqual([3]);

  const part = new Mesh(Source.open("a.obj", files).select(({ group }) => group !== ""));
  const hits = part.castAll([1, 1, 1], [1, -1, 1]);
  expect(hits.map((hit) => part.nameOf(hit))).toEqual([{ group: "a_F0003", material: "b_F000C" }]);
});

test("a build takes its options, and a check finds a degenerate triangle", () => {
  const source = Source.fromTriangles(floats(...FLOOR, ...floats(1, 2, 3, 1, 2, 3, 1, 2, 3)));
  const findings = [{ kind: "degenerate", severity: "warning", prism: 1, position: [1, 2, 3] }];
  expect(check(source)).toMatchObject({ places: [{ reachable: true, findings }], usedKmp: false });
  const built = Source.open("a.kcl", { "a.kcl": build(source, { dialect: "3ds", scale: 2 }).bytes.buffer });
  expect(built.dialect).toBe("3ds");
  expect(Math.max(...new Mesh(built).faces().corners)).toBeCloseTo(1400);
});

test("a KCL keeps its dialect, the Switch's games have names, and a build takes the options of a fix", () => {
  const source = Source.fromTriangles(FLOOR);
  const { bytes } = build(source, { dialect: "deluxe" });
  const kcl = Source.open("a.kcl", { "a.kcl": bytes });
  expect([kcl.dialect, kcl.game, build(kcl).bytes]).toEqual(["switch", "deluxe", bytes]);
  expect(() => build(source, { dialect: "switch" })).toThrow("odyssey or deluxe");
  const { changes } = build(source, { move: [0, 5, 0], edits: [{ set: 0x2000 }] });
  expect(changes.map(({ action }) => action)).toEqual(["set 0x2000", "moved by 0,5,0"]);
});

test("a model is opened at its scale and with its up", () => {
  const files = { "a.obj": new TextEncoder().encode("v 0 0 0\nv 7 0 0\nv 0 7 0\nf 1 2 3") };
  const { corners } = new Mesh(Source.open("a.obj", files, { scale: 100, up: "z" })).faces();
  expect([...corners]).toEqual([0, 0, 0, 700, 0, 0, 0, 0, -700]);
});

test("bad input throws an error that says what is wrong, and the mesh still works", () => {
  const source = Source.fromTriangles(FLOOR);
  const mesh = new Mesh(source);
  const ball = floats(100, 40, 100, 50);
  expect(() => Source.open("a.kcl", { "a.kcl": new Uint8Array(9) })).toThrow(/^a\.kcl: /);
  expect(() => Source.open("a.kcl", {})).toThrow("no file of this name");
  expect(() => Source.open("a.obj", { "a.obj": "v 0 0 0" as never })).toThrow("give a Uint8Array");
  expect(() => Source.fromTriangles(FLOOR, [0, 1, 3])).toThrow("uses vertex 3");
  expect(() => mesh.contacts(floats(1, 2, 3))).toThrow("`spheres` has 3 numbers; give a multiple of 4");
  expect(() => mesh.contacts(ball, { rule: "moving" })).toThrow("previous");
  expect(() => mesh.contacts(ball, { rule: "rolling" as never })).toThrow("rolling");
  expect(() => mesh.contacts(ball, { mask: "lava" })).toThrow("`lava` is no mask");
  expect(() => mesh.contacts(ball, { groupSize: 0 })).toThrow("groupSize");
  expect(() => mesh.slide(ball, floats())).toThrow("`targets` has 0 numbers; give 3");
  expect(() => new GameMesh(source).contacts(ball, { bounds: floats(1) })).toThrow("`bounds`");
  expect(() => build(source, { scale: 0 })).toThrow("scale");
  expect(mesh.contacts(floats()).offsets).toEqual(new Uint32Array([0]));
  expect(mesh.contacts(floats(NaN, 0, 0, 1, ...ball)).offsets).toEqual(new Uint32Array([0, 0, 1]));
  mesh.free();
});
