export interface CourseData {
  dialect: Dialect | undefined;
  prismCount: number;
  sphereRadius: number | undefined;
  /** The types and variants in use, if the attributes are Mario Kart Wii's. */
  types: { type: number; name: string; variants: { variant: number; name: string | undefined }[] }[] | undefined;
  legend: { color: Vector; label: string }[];
  /** In order of prism. */
  faces: Faces;
  /** Each face's entry in the legend. */
  entries: Uint8Array;
}

export interface Picked {
  prism: number;
  point: Vector;
  normal: Vector;
}

export interface Probed {
  contacts: {
    prism: number;
    depth: number;
    normal: Vector;
    attribute: number;
    feature: "face" | "edge" | "corner";
    /** The triangle's nearest point. The game can touch a degenerate prism, which has none. */
    point: Vector | undefined;
  }[];
  push: Vector;
  /** The leaf of each model that holds the centre, if there is an octree. A file's only model has no number. */
  leaves: { model: number | undefined; min: Vector; max: Vector; prisms: number[] }[] | undefined;
}

export interface RaceData {
  karts: number;
  /** The course's length for one of Mario Kart Wii's units. */
  scale: number;
  hasLap: boolean;
  platform: Faces;
}

export interface RaceFrame {
  /** Seven numbers for each: a position and a quaternion. */
  karts: Float32Array;
  platforms: Float32Array;
  /** Three numbers for each. They are a shell, a banana and an item box in turn. */
  items: Float32Array;
  /** The collision time of each frame that was just run, and the contacts in all of those. */
  collisionMs: Float64Array;
  contacts: number;
  /** Totals since the start. */
  frames: number;
  respawns: number;
  fellThrough: number;
}

export interface KmpPose {
  position: Vector;
  /** The unit direction that it faces. */
  forward: Vector;
}

export interface KmpWaypoint {
  position: Vector;
  /** The indices of the points that follow it. */
  next: number[];
}

export interface KmpCheckpoint {
  /** Its left end and its right, at the height of the floor. */
  ends: [Vector, Vector];
  /** Its number if it is a key checkpoint. The lap line has 0. */
  key: number | undefined;
  /** The indices of the checkpoints that follow it. */
  next: number[];
}

export interface KmpData {
  starts: KmpPose[];
  respawns: KmpPose[];
  cannonTargets: KmpPose[];
  enemyRoute: KmpWaypoint[];
  itemRoute: KmpWaypoint[];
  checkpoints: KmpCheckpoint[];
}

export interface BuiltCourse extends Built {
  game: Dialect;
  /** The track with the new KCL in it, if there is one. */
  archive: Uint8Array<ArrayBuffer> | undefined;
  /** For each prism, the index of its name among a model's names. It is empty if there are none. */
  nameIndices: Uint32Array;
  /** The kind of each finding that a fix has added to a KCL. */
  added: string[];
}

export interface NameData {
  /** The group and the material, unless it has neither. */
  label: string | undefined;
  triangles: number;
  /** Triangles that are left out have none. */
  attribute: number | undefined;
  /** Where the attribute came from. */
  rule: string;
}
