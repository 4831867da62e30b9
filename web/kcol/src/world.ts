import type * as Raw from "../wasm/kcol.js";
import type { Answer } from "./answer.js";
import { BODY, Body, type BodyOptions, CharacterBody } from "./body.js";
import { Character } from "./character.js";
import { instance, known, number, wrong } from "./checks.js";
import { type Point, type Sphere, copyPoint } from "./geometry.js";
import { Mesh } from "./mesh.js";
import { MeshObject, OBJECT, type ObjectOptions } from "./mesh-object.js";
import { type Members, Registry } from "./registry.js";
import { Resource } from "./resource.js";
import { Scene } from "./scene.js";

/** A body has entered or left a trigger, or else a zone. */
export interface WorldEvent {
  type: "enter" | "exit";
  body: Body;
  trigger: Body | null;
  zone: MeshObject | null;
}

const NO_EVENTS: readonly WorldEvent[] = Object.freeze([]);

const checkMesh = (name: string, mesh: Mesh) =>
  instance(name, mesh, Mesh, "a Mesh. For three.js, use `Mesh.fromThree`");

const noMembers = (world: World): Members => ({ bodies: new Registry(world), objects: new Registry(world) });

/** A course with bodies, characters and moving meshes on it. You own gravity. */
export class World extends Scene<Raw.World> {
  /** @internal */
  readonly members: Members = noMembers(this);

  /** A world with nothing on `course`. It keeps its meshes alive, so they can be freed once they are in it. */
  constructor(course: Mesh) {
    const { engine, raw } = checkMesh("course", course);
    super(engine, new engine.bindings.World(raw));
  }

  /** The unit direction away from gravity. Until it is set, it is the course's. */
  get up(): Readonly<Raw.Vector> {
    const up: Raw.Vector = [0, 0, 0];
    this.engine.answer.from(this.raw.up()).vector(up);
    return Object.freeze(up);
  }

  set up(up: Point) {
    this.engine.args.begin().point("up", up);
    this.raw.setUp();
  }

  /** Replaces the course. The next step pushes out the bodies that overlap the new one. */
  setCourse(course: Mesh): void {
    this.raw.setCourse(checkMesh("course", course).rawIn(this.engine));
  }

  /** Adds a ball of this radius, or a body of these hitboxes, which are relative to its origin. */
  addBody(shape: number | readonly Sphere[], position: Point, options?: BodyOptions): Body {
    const hitboxes = flatHitboxes(shape);
    const body = new Body(this).assign(known(options, BODY));
    body.position = position;
    body.write(this.engine.args.begin());
    return this.members.bodies.add(body, this.engine.answer.from(this.raw.addBody(hitboxes)));
  }

  /** Adds a copy of a character, as a body. From then on, use the body that this returns. */
  addCharacter(character: Character, options?: BodyOptions): CharacterBody {
    const { position, velocity, up, mask, stepHeight, maxSlope } = instance(
      "character",
      character,
      Character,
      "a Character",
    );
    const body = Object.assign(new CharacterBody(this), { position, velocity, up, mask, stepHeight, maxSlope });
    body.assign(known(options, BODY)).write(character.write(this));
    return this.members.bodies.add(body, this.engine.answer.from(this.raw.addCharacter(character.rawIn(this.engine))));
  }

  /** Adds a mesh that you will move. Any number of objects can share one. */
  addObject(mesh: Mesh, position: Point, options?: ObjectOptions): MeshObject {
    const raw = checkMesh("mesh", mesh).rawIn(this.engine);
    const object = new MeshObject(this).assign(known(options, OBJECT));
    object.position = position;
    object.write(this.engine.args.begin());
    return this.members.objects.add(object, this.engine.answer.from(this.raw.addObject(raw)));
  }

  bodies(): Body[] {
    return this.members.bodies.list();
  }

  objects(): MeshObject[] {
    return this.members.objects.list();
  }

  /**
   * Moves each body by its velocity for the time `dt`, and corrects its position and velocity for what it hits. You add
   * gravity first, and put the objects where they are to be. It returns the exits, and then the entries in order.
   */
  advance(dt: number): readonly WorldEvent[] {
    this.#send();
    this.engine.args.begin().flag(true).number("dt", dt);
    return this.#step();
  }

  /** As `advance`, but it takes each body to the `position` that you have given it, and knows no time. */
  step(): readonly WorldEvent[] {
    this.#send();
    this.engine.args.begin().flag(false);
    return this.#step();
  }

  /** A snapshot to roll back to. Give an earlier one of this world as `into` to reuse its memory. */
  save(into?: Snapshot): Snapshot {
    this.#send();
    const snapshot = into === undefined ? new Snapshot(this) : this.#own("into", into);
    if (into) snapshot.raw.copyFrom(this.raw);
    snapshot.members.bodies.save(this.members.bodies);
    snapshot.members.objects.save(this.members.objects);
    return snapshot;
  }

  /** Rolls back, or forward. Your bodies and objects stay the same JavaScript objects, with the fields that they had. */
  restore(snapshot: Snapshot): void {
    this.raw.copyFrom(this.#own("snapshot", snapshot).raw);
    this.members.bodies.restore(snapshot.members.bodies);
    this.members.objects.restore(snapshot.members.objects);
  }

  #own(name: string, snapshot: Snapshot): Snapshot {
    const isOwn = snapshot instanceof Snapshot && snapshot.world === this;
    return isOwn ? snapshot : wrong(name, snapshot, "what this world's `save` has returned");
  }

  #send(): void {
    this.members.bodies.send();
    this.members.objects.send();
  }

  #step(): readonly WorldEvent[] {
    const answer = this.engine.answer.from(this.raw.step());
    const count = answer.integer();
    const events = count === 0 ? NO_EVENTS : readEvents(answer, count, this.members);
    this.members.bodies.receive();
    this.members.objects.receive();
    return events;
  }
}

/** A world as it once was. It shares the world's meshes. */
export class Snapshot extends Resource<Raw.World> {
  readonly world: World;
  /** @internal */
  readonly members: Members;

  /** @internal */
  constructor(world: World) {
    super(world.engine, world.raw.copy());
    this.world = world;
    this.members = noMembers(world);
  }
}

function readEvents(answer: Answer, count: number, { bodies, objects }: Members): WorldEvent[] {
  return Array.from({ length: count }, () => ({
    type: answer.flag() ? "enter" : "exit",
    trigger: bodies.read(answer),
    zone: objects.read(answer),
    body: bodies.read(answer) as Body,
  }));
}

function flatHitboxes(shape: number | readonly Sphere[]): Float32Array {
  if (typeof shape === "number") return Float32Array.of(0, 0, 0, shape);
  if (!Array.isArray(shape)) wrong("shape", shape, "a radius, or an array of spheres { center, radius }");
  const flat = (hitbox: Partial<Sphere> | null) => [
    ...copyPoint("center", hitbox?.center as Point),
    number("radius", hitbox?.radius),
  ];
  return Float32Array.from((shape as Sphere[]).flatMap(flat));
}
