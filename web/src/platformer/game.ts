import { type Body, Character, type CharacterBody, Hit, Mesh, type MeshObject, World } from "kcol";
import type { Object3D } from "three";

export interface Level {
  scenery: Object3D;
  ferry: Object3D;
  ball: Object3D;
  flag: Object3D;
  coins: Object3D[];
}

export const FRAME = 1 / 60;
const GRAVITY = 24;
const RUN = 6;
const JUMP = 9;
const START = [0, 1, 2];
const DOWN = [0, -1, 0];

export class Game {
  readonly hero: CharacterBody;
  coins = 0;
  falls = 0;
  hasWon = false;
  seconds = 0;
  private readonly world: World;
  private readonly ferry: MeshObject;
  private readonly goal: MeshObject;
  private readonly ball: Body;
  private readonly hit = new Hit();
  private readonly noBodies = { bodies: 0 };

  constructor(private readonly level: Level) {
    const world = (this.world = new World(Mesh.fromThree(level.scenery)));
    this.ferry = world.addObject(Mesh.fromThree(level.ferry, { local: true }), level.ferry.position);
    this.goal = world.addObject(Mesh.cuboid([3, 4, 3]).toZone(), level.flag.position);
    this.ball = world.addBody(0.6, level.ball.position, { mass: 0.3, bounce: 0.6 });
    this.hero = world.addCharacter(new Character(0.4, 1.8, START));
    for (const coin of level.coins) world.addBody(0.5, coin.position, { kind: "trigger", userData: coin });
  }

  /** Plays one frame. `x` and `z` are the direction that the player asks for. */
  step(x: number, z: number, jump: boolean): void {
    const { hero, ball, ferry, level } = this;
    this.seconds += FRAME;
    ferry.position[2] = -40 + 4.9 * Math.cos((this.seconds * Math.PI) / 4);

    hero.velocity[0] = RUN * x;
    hero.velocity[2] = RUN * z;
    if (jump && hero.grounded) hero.velocity[1] = JUMP;
    hero.velocity[1] -= GRAVITY * FRAME;
    ball.velocity[1] -= GRAVITY * FRAME;
    ball.velocity[0] *= 0.98; // There is no friction but ours.
    ball.velocity[2] *= 0.98;

    for (const { type, body, trigger, zone } of this.world.advance(FRAME)) {
      if (type !== "enter" || body !== hero) continue;
      if (zone === this.goal) this.hasWon = true;
      if (trigger) {
        (trigger.userData as Object3D).visible = false;
        trigger.remove();
        this.coins++;
      }
    }
    if (hero.position[1] < -10) this.falls++;
    putBackIfFallen(hero);
    putBackIfFallen(ball);
    level.ferry.position.fromArray(ferry.position);
    level.ball.position.fromArray(ball.position);
  }

  /** The ground under a point, for a shadow. */
  groundUnder(point: Object3D["position"]): Hit | null {
    return this.world.rayAlong(point, DOWN, Infinity, this.noBodies, this.hit);
  }
}

function putBackIfFallen(body: Body): void {
  if (body.position[1] >= -10) return;
  body.teleport(START);
  body.velocity = DOWN;
}
