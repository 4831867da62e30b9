// Which JavaScript object each of the engine's ids stands for.

import type { Answer } from "./answer.js";
import type { Arguments } from "./arguments.js";
import type { Body } from "./body.js";
import { wrong } from "./checks.js";
import type { Member } from "./member.js";
import type { MeshObject } from "./mesh-object.js";
import type { World } from "./world.js";

/** @internal */
export interface Members {
  readonly bodies: Registry<Body>;
  readonly objects: Registry<MeshObject>;
}

const keyOf = (slot: number, version: number) => `${slot} ${version}`;

/**
 * A world's bodies, or its objects.
 * @internal
 */
export class Registry<T extends Member> {
  readonly #world: World;
  readonly #slots: (T | undefined)[] = [];
  /** Those removed since the last step. Its contacts and the next step's events still name them. */
  readonly #removed = new Map<string, T>();
  /** In a snapshot, a copy of the fields that each slot's member had. */
  readonly #saved: (T | undefined)[] = [];

  constructor(world: World) {
    this.#world = world;
  }

  list(): T[] {
    return this.#slots.filter((member) => member !== undefined);
  }

  has(member: T): boolean {
    return this.#slots[member.slot] === member;
  }

  /** Adds a member, whose new id is in `answer`. */
  add<U extends T>(member: U, answer: Answer): U {
    member.slot = answer.integer();
    member.version = answer.integer();
    this.#slots[member.slot] = member;
    return member;
  }

  remove(member: T): void {
    this.#slots[member.slot] = undefined;
    this.#removed.set(keyOf(member.slot, member.version), member);
  }

  /** Reads an id that may be absent. */
  read(answer: Answer): T | null {
    if (!answer.flag()) return null;
    const slot = answer.integer();
    const version = answer.integer();
    const member = this.#slots[slot];
    return member?.version === version ? member : (this.#removed.get(keyOf(slot, version)) ?? null);
  }

  /** Writes the id of a body that may be absent. One that is gone counts as none, since a rollback reuses its id. */
  writeOptional(args: Arguments, name: string, member: T | null | undefined): void {
    const isGiven = member !== undefined && member !== null;
    if (isGiven && (member.world !== this.#world || !("mass" in member))) wrong(name, member, "a body of this world");
    const present = isGiven && this.has(member) ? member : undefined;
    if (args.has(present)) args.id(present);
  }

  send(): void {
    for (let slot = 0; slot < this.#slots.length; slot++) this.#slots[slot]?.send();
  }

  /** Takes what a step has changed. Its events must have been read. */
  receive(): void {
    for (let slot = 0; slot < this.#slots.length; slot++) this.#slots[slot]?.receive();
    this.#forgetRemoved();
  }

  /** Becomes a snapshot of `live`. */
  save(live: Registry<T>): void {
    this.#copyMembers(live);
    for (let slot = 0; slot < this.#slots.length; slot++) {
      const member = this.#slots[slot];
      if (!member) continue;
      const type = member.constructor as new (world: World) => T;
      if (this.#saved[slot]?.constructor !== type) this.#saved[slot] = new type(this.#world);
      this.#saved[slot]?.copyFields(member);
    }
  }

  restore(snapshot: Registry<T>): void {
    this.#copyMembers(snapshot);
    for (let slot = 0; slot < this.#slots.length; slot++) this.#slots[slot]?.copyFields(snapshot.#saved[slot] as T);
  }

  #copyMembers(other: Registry<T>): void {
    const length = Math.max(this.#slots.length, other.#slots.length);
    for (let slot = 0; slot < length; slot++) this.#slots[slot] = other.#slots[slot];
    this.#forgetRemoved();
    if (other.#removed.size > 0) for (const [key, member] of other.#removed) this.#removed.set(key, member);
  }

  /** Clearing a map allocates, even if it is empty. */
  #forgetRemoved(): void {
    if (this.#removed.size > 0) this.#removed.clear();
  }
}
