export type Vector = [x: number, y: number, z: number];

/** A game's variant of KCL. Two games share `"switch"`, and `"odyssey"` and `"deluxe"` name them. */
export type Dialect = "wii" | "gc" | "3ds" | "ds" | "gc-le" | "sm64ds" | "switch" | "wiiu" | "odyssey" | "deluxe";

/** A set of the 32 types: a number with a bit for each, or names such as `"road,wall"`, `"floors"` or `"kart"`. */
export type Mask = number | string;

export interface OpenOptions {
  /** The dialect of a KCL. By default it is detected from the bytes. */
  dialect?: Dialect;
  /** The name of a flag file among the files. By default a model uses the `.flag` file of its own name. */
  flags?: string;
  /** Which name wins where a model's names disagree. By default a fixed order decides, with a warning. */
  prefer?: "group" | "material";
  /** Whether to leave out a model's faces that no name gives an attribute. By default they get 0. */
  skipUnflagged?: boolean;
  /** What a model's coordinates are multiplied by. */
  scale?: number;
  /** The axis that points up in a model. With `"z"` it is turned, so that y does. */
  up?: "y" | "z";
}

export interface Faces {
  /** Each face's index in the source. */
  prisms: Uint32Array;
  /** Nine numbers for each face, counter-clockwise seen from the front. */
  corners: Float32Array;
  /** Three numbers for each face. */
  normals: Float32Array;
  attributes: Uint16Array;
}

export type Rule = "overlap" | "still" | "moving";

export interface ContactOptions {
  /** What counts as a contact. The default is `"moving"` if `previous` is given, and otherwise `"still"`. */
  rule?: Rule;
  /** Each sphere's previous centre, for the moving rule. */
  previous?: Float32Array;
  /** The types to test. The default is all. */
  mask?: Mask;
  /** Says that each run of this many spheres lies close together, as a kart's do, and can share one search. */
  groupSize?: number;
  /** Whether the result has `pushes`, which take longer to find than contacts. A `GameMesh` always gives them. */
  pushes?: boolean;
}

export interface GameContactOptions extends ContactOptions {
  /** For each group, the sphere that the game's cache is filled for. With no `groupSize` there is one group. */
  bounds?: Float32Array;
}

export interface Contacts {
  /** Sphere `i` has the contacts from `offsets[i]` up to `offsets[i + 1]`. */
  offsets: Uint32Array;
  /** Three numbers for each sphere: the least move that frees it from all that is solid. It is there on request. */
  pushes?: Float32Array;
  prisms: Uint32Array;
  /** How far the sphere must move along the normal to come free. */
  depths: Float32Array;
  /** Three numbers for each contact: the face's normal, at an edge or a corner too. */
  normals: Float32Array;
  attributes: Uint16Array;
  /** 0 for a face, 1 for an edge and 2 for a corner. */
  features: Uint8Array;
}

export interface GameContacts extends Contacts {
  /** Three numbers for each sphere: what the game adds its solid contacts up to. */
  pushes: Float32Array;
}

export interface BatchCastOptions {
  /** The types to meet. The default is the solid ones, and only those ever stop a slide. */
  mask?: Mask;
  /** Whether the backs of triangles are hit too. */
  twoSided?: boolean;
}

/** One entry for each cast. A miss has the prism -1, the attribute 0, and NaN for the rest. */
export interface Hits {
  /** 1 for a hit, and 0 for a miss. */
  found: Uint8Array;
  prisms: Int32Array;
  /** The time of impact, as a fraction of the way. */
  t: Float32Array;
  /** Three numbers for each cast. */
  points: Float32Array;
  /** Three numbers for each cast. */
  normals: Float32Array;
  attributes: Uint16Array;
}

/** One entry for each sphere. Where it touches nothing, the prism is -1, the attribute is 0, and the rest is NaN. */
export interface Touches {
  /** 1 for a sphere that touches one, and otherwise 0. */
  found: Uint8Array;
  prisms: Int32Array;
  /** How far the sphere would have gone in, along the normal. */
  depths: Float32Array;
  /** Three numbers for each sphere. */
  points: Float32Array;
  /** Three numbers for each sphere. */
  normals: Float32Array;
  attributes: Uint16Array;
}

export interface Slides {
  /** Three numbers for each sphere: where its centre ends. */
  positions: Float32Array;
  /** 1 for a sphere that ends on a floor, and otherwise 0. */
  grounded: Uint8Array;
  /** The floor that each sphere ends on. */
  floors: Touches;
  /** The wall that each sphere ends against. */
  walls: Touches;
  /** A mask for each sphere: the types that it ends touching, and those of `mask` that it passed through. */
  types: Uint32Array;
  /** 1 for a sphere that still overlaps something, because there is no room for it. */
  squeezed: Uint8Array;
  /** 1 for a sphere that gave up before it was as near to its target as it could get. */
  stoppedShort: Uint8Array;
}

/** The options of `kcol fix`. */
export interface FixOptions {
  beanCorners?: "soften" | "lower" | "keep";
  /** How far `"lower"` sinks them. The default is 30. */
  lowerBy?: number;
  horizontalWalls?: "keep" | "drop" | "road";
  dropSlivers?: boolean;
  dropUndersides?: boolean;
  move?: Vector;
  /** Bits to clear and then set, in the prisms of some types whose centroid is between two corners. */
  edits?: { set?: number; clear?: number; types?: Mask; region?: [Vector, Vector] }[];
}

/** The options of `kcol build`, with the same defaults. */
export interface BuildOptions extends FixOptions {
  /** By default a KCL keeps its own, and a model gets `"wii"`. */
  dialect?: Dialect;
  scale?: number;
  up?: "y" | "z";
  thickness?: number;
  radius?: number;
  leafSize?: number;
  tolerance?: number;
  lowerWalls?: number;
  /** Whether to go on as `kcol fix` does, which softens bean corners. Any of the `FixOptions` implies it. */
  fix?: boolean;
}

export interface Built {
  /** The KCL file. */
  bytes: Uint8Array<ArrayBuffer>;
  prismCount: number;
  /** The triangles that have no area or are too thin for the dialect. */
  degenerate: number[];
  /** The triangles that are so thin that a stored corner is out of place. */
  needles: number[];
  /** What was done to some of the source's triangles and not to all, in order. */
  changes: { action: string; prisms: number[] }[];
  /** What the author should know, a sentence each. */
  warnings: string[];
}

export interface Finding {
  /** Such as `"hole"` or `"face_down_road"`. */
  kind: string;
  severity: "error" | "warning";
  prism: number;
  /** Where it is. If there is a `radius`, this is the centre of a sphere that shows it. */
  position: Vector;
  radius?: number;
  /** That sphere's previous centre, if it takes the moving rule to show it. */
  previous?: Vector;
  message: string;
  cure: string;
  /** The floor that a bean corner hangs from. */
  floor?: number;
  /** The model's object and material. */
  name?: string;
}

export interface CheckOptions {
  /** The course's KMP. By default it is the one in its archive, or of the same name among its files. */
  kmp?: Uint8Array;
  /** The text of a file of marks, with a row of kind,x,y,z for each place that is as its author meant it. */
  intended?: string;
}

/** Findings of one kind that are next to each other. */
export interface Place {
  kind: string;
  severity: Finding["severity"];
  /** Whether a kart can get there, and would meet the fault. */
  reachable: boolean;
  /** Whether a mark says that the author meant it. */
  intended: boolean;
  /** The first is the best to show. */
  findings: [Finding, ...Finding[]];
}

export interface CheckReport {
  /** In the order in which an author should look at them. */
  places: Place[];
  usedKmp: boolean;
  /** What could not be checked and why, a sentence each. */
  warnings: string[];
}
