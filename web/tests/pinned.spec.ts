// WebAssembly must give the hashes in data/pinned.tsv. This repeats crates/kcol/tests/pinned.rs, which defines them.

import { readFileSync } from "node:fs";

import { expect, test } from "@playwright/test";

import { type ContactOptions, type Contacts, GameMesh, type Hits, Mesh, Source, build, init } from "kcol/full";

const GROUPS = 512;
const GROUP_SIZE = 8;
const f32 = Math.fround;

const data = (name: string) => readFileSync(new URL(`../../data/${name}`, import.meta.url));
const demo = (name: string) => Source.open(name, { [name]: data(name) });

function inputsOn(mesh: Mesh) {
  let state = 0x6b636f6c;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  };
  const unit = () => (next() >>> 8) / 2 ** 24;
  const near = (center: number[], size: number) => center.map((at) => f32(at + f32(f32(unit() - 0.5) * size)));
  const between = (from: number[], to: number[]) => {
    const t = unit();
    return from.map((at, axis) => f32(at + f32(f32((to[axis] ?? NaN) - at) * t)));
  };
  const { corners, prisms } = mesh.faces();
  const inputs: Record<"spheres" | "points" | "previous" | "targets" | "bounds", number[]> = {
    spheres: [],
    points: [],
    previous: [],
    targets: [],
    bounds: [],
  };
  for (let group = 0; group < GROUPS; group++) {
    const start = 9 * (next() % prisms.length);
    const corner = (index: number) => [...corners.subarray(start + 3 * index, start + 3 * index + 3)];
    const onEdge = between(corner(0), corner(1));
    const onFace = between(onEdge, corner(2));
    const anchor = [corner(0), onEdge, onFace][group % 3] ?? [];
    inputs.bounds.push(...anchor, 200);
    for (let member = 0; member < GROUP_SIZE; member++) {
      const center = near(anchor, 160);
      inputs.spheres.push(...center, unit() * (group % 16 === 0 ? 400 : 100));
      inputs.points.push(...center, 0);
      inputs.previous.push(...near(center, 200));
      inputs.targets.push(...near(center, group % 4 === 0 ? 32_000 : 1000));
    }
  }
  return (name: keyof typeof inputs) => new Float32Array(inputs[name]);
}

function row(bytes: Uint8Array, count: number, features = [0, 0, 0]): string {
  const hash = bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
  return [hash.toString(16).padStart(8, "0"), count, ...features].join("\t");
}

const bytesOf = (words: (number | undefined)[]) => new Uint8Array(new Uint32Array(words.map(Number)).buffer);
const bits = (floats: Float32Array, index: number, width: number) =>
  new Uint32Array(floats.slice(width * index, width * (index + 1)).buffer);

function contactsRow({ offsets, prisms, depths, normals, attributes, features }: Contacts): string {
  const words = [];
  let at = 0;
  for (const end of offsets.subarray(1)) {
    words.push(end - at);
    for (; at < end; at++) {
      words.push(prisms[at], ...bits(depths, at, 1), ...bits(normals, at, 3), attributes[at], features[at]);
    }
  }
  const counts = [0, 1, 2].map((feature) => features.filter((found) => found === feature).length);
  return row(bytesOf(words), prisms.length, counts);
}

function hitsRow({ prisms, t, points, normals, attributes }: Hits): string {
  const words = [...prisms].flatMap((prism, at) =>
    prism < 0 ? [0] : [1, prism, ...bits(t, at, 1), ...bits(points, at, 3), ...bits(normals, at, 3), attributes[at]],
  );
  return row(bytesOf(words), prisms.filter((prism) => prism >= 0).length);
}

/**
 * An empty cache finds nothing, and the hashes have the members that stick out of one too. So such a group gets another
 * group's bound, outside which each member does its own look-up.
 */
function withNoEmptyCache(game: GameMesh, bounds: Float32Array, options: ContactOptions): Float32Array {
  const { offsets } = game.contacts(bounds, { ...options, rule: "overlap" });
  const isEmpty = Array.from(offsets.subarray(1), (end, group) => end === offsets[group]);
  const other = 4 * isEmpty.indexOf(false);
  isEmpty.forEach((empty, group) => {
    if (empty) bounds.copyWithin(4 * group, other, other + 4);
  });
  return bounds;
}

test("WebAssembly gives the pinned hashes of contacts, casts and builds", async () => {
  await init();
  const mesh = new Mesh(demo("demo.kcl"));
  const game = new GameMesh(demo("demo.kcl"));
  const input = inputsOn(mesh);
  const previous = input("previous");
  const found: Record<string, string> = {};

  const cases: [string, "spheres" | "points", ContactOptions][] = [
    ["overlap", "spheres", { rule: "overlap" }],
    ["still", "spheres", {}],
    ["moving", "spheres", { previous }],
    ["still-points", "points", { rule: "still" }],
    ["moving-points", "points", { rule: "moving", previous }],
    ["still-walls", "spheres", { mask: "walls" }],
    ["moving-floors", "spheres", { previous, mask: 0x20e80fff }],
  ];
  for (const [name, shape, options] of cases) {
    const spheres = input(shape);
    const grouped = { ...options, groupSize: GROUP_SIZE };
    found[`default/${name}`] = contactsRow(mesh.contacts(spheres, options));
    expect(contactsRow(mesh.contacts(spheres, grouped))).toBe(found[`default/${name}`]);
    found[`game/${name}`] = contactsRow(game.contacts(spheres, options));
    found[`game-groups/${name}`] = contactsRow(game.contacts(spheres, grouped));
    const bounds = withNoEmptyCache(game, input("bounds"), options);
    found[`game-cache/${name}`] = contactsRow(game.contacts(spheres, { ...grouped, bounds }));
  }
  for (const [shape, spheres] of Object.entries({ rays: input("points"), sweeps: input("spheres") })) {
    const castCases = {
      "one-sided": { mask: "all" },
      "two-sided": { mask: "all", twoSided: true },
      walls: { mask: "walls" },
    };
    for (const [name, options] of Object.entries(castCases)) {
      found[`${shape}/${name}`] = hitsRow(mesh.cast(spheres, input("targets"), options));
    }
  }
  for (const name of ["demo.kcl", "demo.obj"]) {
    const { bytes } = build(demo(name));
    found[`build/${name}`] = row(bytes, bytes.length);
  }

  const table = data("pinned.tsv").toString().split(/\r?\n/);
  const pinned = table.filter((line) => /^(default|game|game-groups|game-cache|rays|sweeps|build)\//.test(line));
  const rows = Object.entries(found).map((entry) => entry.join("\t"));
  expect(rows.sort()).toEqual(pinned.sort());
});
