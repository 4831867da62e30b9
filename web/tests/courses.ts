// Small files with known faults.

import { Source, build } from "kcol/full";

/** Two roads of 4000 by 4000 side by side at y = 1000, the second trickable. A wall hangs from the seam: a bean corner. */
export const MODEL = Buffer.from(`
v 0 1000 -4000
v 0 1000 0
v 4000 1000 0
v 4000 1000 -4000
v 0 1000 4000
v 4000 1000 4000
v 0 500 0
v 4000 500 0
usemtl road_F0000
f 1 2 3 4
usemtl ramp_F2086
f 2 5 6 3
usemtl wall_F000C
f 2 7 8 3
`);

export const kcl = (model: Buffer = MODEL): Buffer =>
  Buffer.from(build(Source.open("a.obj", { "a.obj": model })).bytes);

/** A level square at y = 1000, with a material of this name. */
export const square = (side: number, material: string): Buffer =>
  Buffer.from(
    `v 0 1000 0\nv 0 1000 ${side}\nv ${side} 1000 ${side}\nv ${side} 1000 0\nusemtl ${material}\nf 1 2 3 4\n`,
  );

/** `MODEL` with other vertices. */
export const movedModel = (move: (x: number, y: number, z: number) => number[]): Buffer =>
  Buffer.from(
    MODEL.toString().replace(
      /^v (\S+) (\S+) (\S+)$/gm,
      (_, x, y, z) => `v ${move(Number(x), Number(y), Number(z)).join(" ")}`,
    ),
  );

/** Its header promises a radius that its lists do not cover, so it has holes. */
export function kclWithHoles(): Buffer {
  const bytes = kcl();
  bytes.writeFloatBE(900, 0x38);
  return bytes;
}

function big(write: "writeUInt32BE" | "writeFloatBE", numbers: number[]): Buffer {
  const bytes = Buffer.alloc(4 * numbers.length);
  numbers.forEach((number, index) => bytes[write](number, 4 * index));
  return bytes;
}
const words = (...numbers: number[]) => big("writeUInt32BE", numbers);
const floats = (...numbers: number[]) => big("writeFloatBE", numbers);
const totalLength = (parts: Buffer[]) => Buffer.concat(parts).length;

/** A start, a route of three points, and a respawn far from any floor. Of its checkpoints, if any, one is twisted. */
export function kmp({ hasCheckpoints } = { hasCheckpoints: false }): Buffer {
  const section = (tag: string, ...entries: Buffer[]) =>
    Buffer.concat([Buffer.from(tag), words(entries.length << 16), ...entries]);
  const pose = (x: number, z: number) => Buffer.concat([floats(x, 1000, z, 0, 0, 0), words(0xffff0000)]);
  const point = (x: number, z: number) => floats(x, 1000, z, 10, 0);
  const checkpoint = (left: number, right: number, z: number, key: number) =>
    Buffer.concat([floats(left, z, right, z), Buffer.from([0, key, 0xff, 0xff])]);
  const checkpoints = [
    section("CKPT", checkpoint(0, 4000, 3000, 0), checkpoint(0, 4000, 0, 1), checkpoint(4000, 0, -3000, 0xff)),
    section("CKPH", words(0x000300ff, 0xffffffff, 0x00ffffff, 0xffff0000)),
  ];
  const sections = [
    section("KTPT", pose(2000, 3000)),
    section("ENPT", point(1000, -3000), point(2000, 3000), point(3000, -3000)),
    section("ENPH", words(0x000300ff, 0xffffffff, 0x00ffffff, 0xffff0000)),
    section("JGPT", pose(9000, 0)),
    ...(hasCheckpoints ? checkpoints : []),
  ];
  const offsets = sections.map((_, index) => totalLength(sections.slice(0, index)));
  const headerSize = 16 + 4 * sections.length;
  const header = words(headerSize + totalLength(sections), (sections.length << 16) | headerSize, 2520, ...offsets);
  return Buffer.concat([Buffer.from("RKMD"), header, ...sections]);
}

/** An uncompressed U8 archive. */
export function archive(files: Record<string, Buffer>): Buffer {
  const padded = (bytes: Buffer) => Buffer.concat([bytes], Math.ceil(bytes.length / 32) * 32);
  const contents = Object.values(files);
  const names = ["", ...Object.keys(files)].map((name) => Buffer.from(`${name}\0`));
  const tableSize = 12 * names.length + totalLength(names);
  const dataStart = 32 + Math.ceil(tableSize / 32) * 32;
  const nodes = contents.map((bytes, index) => {
    const start = dataStart + totalLength(contents.slice(0, index).map(padded));
    return words(totalLength(names.slice(0, index + 1)), start, bytes.length);
  });
  const table = Buffer.concat([words(1 << 24, 0, names.length), ...nodes, ...names]);
  return Buffer.concat([words(0x55aa382d, 32, tableSize, dataStart), table, ...contents].map(padded));
}
