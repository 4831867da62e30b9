// The platformer's page: keys in, and pictures out. All its collision is in `game.ts`.

import { init } from "kcol";
import {
  CapsuleGeometry,
  CircleGeometry,
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  PerspectiveCamera,
  PlaneGeometry,
  Scene,
  SphereGeometry,
  Vector3,
  WebGLRenderer,
} from "three";

import { FRAME, Game } from "./game";
import { makeLevel } from "./level";

const SKY = new Color(0xa9dcf7);
const CAMERA_OFFSET = new Vector3(0, 4.2, 8);
const FACING = new Vector3(0, 0, 1);
/** After a longer pause, as in a hidden tab, the game does not catch up. */
const MAX_LAG = 0.25;

const status = document.getElementById("status") as HTMLElement;
await init().catch((error: unknown) => {
  status.textContent = "The engine did not load. Check the connection, and reload the page.";
  throw error;
});
const level = makeLevel();
const game = new Game(level);

const hero = new Mesh(new CapsuleGeometry(0.4, 1), new MeshLambertMaterial({ color: 0x3b6fe0 }));
const visor = new Mesh(new SphereGeometry(0.28), new MeshLambertMaterial({ color: 0xffffff }));
visor.position.set(0, 0.45, -0.2);
hero.add(visor);
const shadow = new Mesh(
  new CircleGeometry(0.45),
  new MeshBasicMaterial({ color: 0, opacity: 0.35, transparent: true }),
);
const sea = new Mesh(new PlaneGeometry(600, 600).rotateX(-Math.PI / 2), new MeshBasicMaterial({ color: 0x3d9bd8 }));
sea.position.y = -3;
const sun = new DirectionalLight(0xffffff, 1.8);
sun.position.set(3, 6, 2);

const scene = new Scene().add(level.scenery, level.ferry, level.ball, level.flag, ...level.coins);
scene.add(hero, shadow, sea, sun, new HemisphereLight(0xffffff, 0x607090, 1.4));
scene.background = SKY;
scene.fog = new Fog(SKY, 30, 130);
const camera = new PerspectiveCamera(55, 1, 0.1, 300);
const renderer = new WebGLRenderer({ canvas: document.querySelector("canvas") as HTMLCanvasElement, antialias: true });

function resize(): void {
  renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
resize();
addEventListener("resize", resize);

// Keys go by their place, so that any keyboard layout works.
const held = new Set<string>();
addEventListener("keydown", ({ code }) => held.add(code));
addEventListener("keyup", ({ code }) => held.delete(code));
addEventListener("blur", () => held.clear());
const isHeld = (letter: string, arrow: string) => Number(held.has(letter) || held.has(arrow));

const direction = new Vector3();
const focus = new Vector3().fromArray(game.hero.position);
const normal = new Vector3();

function play(): void {
  const x = isHeld("KeyD", "ArrowRight") - isHeld("KeyA", "ArrowLeft");
  const z = isHeld("KeyS", "ArrowDown") - isHeld("KeyW", "ArrowUp");
  direction.set(x, 0, z).normalize();
  game.step(direction.x, direction.z, held.has("Space"));
  if (x !== 0 || z !== 0) hero.rotation.y = Math.atan2(-x, -z);
  hero.position.fromArray(game.hero.position).y += 0.9;
  focus.lerp(hero.position, 0.12);
}

function draw(): void {
  const ground = game.groundUnder(hero.position);
  shadow.visible = ground !== null;
  if (ground) {
    shadow.quaternion.setFromUnitVectors(FACING, normal.fromArray(ground.normal));
    shadow.position.fromArray(ground.point).addScaledVector(normal, 0.02);
  }
  for (const coin of level.coins) coin.rotation.y = 3 * game.seconds;
  camera.position.addVectors(focus, CAMERA_OFFSET);
  camera.lookAt(focus.x, focus.y + 1, focus.z);
  renderer.render(scene, camera);

  const score = `Coins: ${game.coins} of ${level.coins.length} · Falls: ${game.falls}`;
  const text = game.hasWon ? `You reached the flag! ${score}` : score;
  if (status.textContent !== text) status.textContent = text;
}

let played: number | undefined;
renderer.setAnimationLoop((milliseconds) => {
  const now = milliseconds / 1000;
  for (played = Math.max(played ?? now, now - MAX_LAG); played + FRAME <= now; played += FRAME) play();
  draw();
});
