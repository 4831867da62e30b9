// Prints the bytes of JavaScript garbage that a frame of every kind of lone call makes, once it has been optimised.

import { Character, Hit, Mesh, Outcome, Slide, Touch, World, init } from "kcol";

const FRAMES = 1000;
const MAX_ROUNDS = 60;

await init();
const level = Mesh.cuboid([40, 1, 40]);
const world = new World(level);
const lift = world.addObject(Mesh.cuboid([2, 1, 2]), [5, 1, 0]);
const rider = world.addCharacter(new Character(0.4, 1.8, [5, 1.5, 0]));
const ball = world.addBody(0.5, [-5, 1, 0], { bounce: 0.5 });
const hero = new Character(0.4, 1.8, [0, 0.5, 0]);
const saved = world.save();

const [hit, touch, slide, outcome] = [new Hit(), new Touch(), new Slide(), new Outcome()];
/** @type {Touch[]} */
const touches = [];
const sphere = { center: { x: 0.1, y: 0.7, z: 0.2 }, radius: 0.3 };
const [sky, below, move] = [
  [0.1, 3.5, 0.3],
  [0.1, -1.5, 0.3],
  [0.01, -0.1, 0],
];
const options = { mask: "road", except: rider };

function frame() {
  hero.position[0] = 0.5;
  hero.walk(level, move);
  if (hero.grounded) hero.floor(touch);
  level.ray(sky, below, undefined, hit);
  level.overlaps(sphere, undefined, touches);
  level.nearest(sphere, undefined, touch);
  level.moveAndSlide(sphere, below, undefined, slide);

  world.restore(saved);
  lift.position[0] += 0.01;
  rider.velocity[1] -= 0.3;
  ball.velocity[1] -= 0.3;
  world.advance(1 / 60);
  world.sweep(sphere, below, options, hit);
  ball.outcome(outcome);
  rider.hits(touches);
}

// A round in which the heap shrinks has had a collection, and tells nothing.
let least = Infinity;
for (let round = 0; round < MAX_ROUNDS && least >= 1; round++) {
  const before = process.memoryUsage().heapUsed;
  for (let count = 0; count < FRAMES; count++) frame();
  const growth = process.memoryUsage().heapUsed - before;
  if (growth >= 0) least = Math.min(least, growth / FRAMES);
}
console.log(Math.floor(least));
