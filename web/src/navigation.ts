// Sends the keyboard and clicks to the camera, the probe or the race, and says in the hint bar what they do now.

import { Vector2, Vector3 } from "three";

import type { CheckPanel } from "./panels/check";
import type { FaceCard } from "./panels/face";
import type { Probe } from "./panels/probe";
import type { RacePanel } from "./panels/race";
import type { CameraMode } from "./scene/camera";
import { button, byId, choose, chosen, element, fill, node, span } from "./ui/dom";
import { clearNotices, report } from "./ui/notices";
import { TABS } from "./ui/tabs";
import type { Viewer } from "./viewer";

/** A press that moves further than this many pixels is a drag. */
const MAX_CLICK_TRAVEL = 4;
/** Speeds for one second. */
const TURN_SPEED = 1.4;
const MOVE_SPEED = 0.6;
const ZOOM_SPEED = 4;
const PROBE_SPEED = 0.12;
const SHIFT_FACTOR = 3;

interface Tools {
  faceCard: FaceCard;
  probe: Probe;
  race: RacePanel;
  check: CheckPanel;
}

export function connectNavigation(viewer: Viewer, tools: Tools): void {
  const { stage, camera, keys, tabs } = viewer;
  const { faceCard, probe, race } = tools;
  const showHints = () => fill(node("hints"), ...hints(camera.mode, tools));
  const setMode = (mode: CameraMode) => {
    camera.mode = mode;
    choose("camera", mode);
    showHints();
  };
  const showHelp = () => byId("help", HTMLDialogElement).showModal();
  node("camera").onchange = () => setMode(chosen("camera") as CameraMode);
  button("show-all").onclick = () => viewer.showAll();
  button("show-help").onclick = showHelp;
  TABS.forEach((tab, index) => keys.on(String(index + 1), () => tabs.select(tab)));
  keys.on("c", () => setMode(camera.mode === "orbit" ? "fly" : "orbit"));
  keys.on("f", () => viewer.showAll());
  keys.on("?", showHelp);
  keys.on("enter", () => void choosePoint(viewer, tools, stage.center()).catch(report));
  keys.on("escape", () => {
    race.setDriving(false);
    faceCard.select(undefined);
    clearNotices();
    stage.canvas.focus();
  });
  camera.onTakeOver = () => race.setDriving(false);
  race.onDrivingChange = showHints;
  tabs.onChange(showHints);
  setMode("orbit");

  let pressed: Vector2 | undefined;
  stage.canvas.addEventListener("pointerdown", ({ button, clientX, clientY }) => {
    pressed = button === 0 && !probe.isUnderPointer ? new Vector2(clientX, clientY) : undefined;
  });
  stage.canvas.addEventListener("click", ({ clientX, clientY }) => {
    const point = new Vector2(clientX, clientY);
    if (pressed && pressed.distanceTo(point) <= MAX_CLICK_TRAVEL) choosePoint(viewer, tools, point).catch(report);
  });
  stage.canvas.addEventListener("dblclick", ({ clientX, clientY }) => {
    const closeIn = async () => {
      const picked = await viewer.pick(new Vector2(clientX, clientY));
      const point = picked && new Vector3(...picked.point);
      if (point) camera.flyTo(camera.closeUp(point, point.distanceTo(stage.camera.position) / 3));
    };
    closeIn().catch(report);
  });
  stage.onFrame((seconds) => {
    if (!race.isDriving) followKeys(viewer, probe, seconds);
    keys.endFrame();
  });
}

async function choosePoint(viewer: Viewer, { faceCard, probe, check }: Tools, point: Vector2): Promise<void> {
  if (check.chooseMarkerAt(point)) return;
  const picked = await viewer.pick(point);
  if (!probe.isActive) faceCard.select(picked?.prism);
  else if (picked) probe.placeOn(picked);
}

function followKeys({ keys, camera }: Viewer, probe: Probe, seconds: number): void {
  const time = seconds * (keys.isDown("shift") ? SHIFT_FACTOR : 1);
  const step = new Vector3(keys.axis("d", "a"), keys.axis("e", "q"), keys.axis("w", "s"));
  const arrows = new Vector3(
    keys.axis("arrowright", "arrowleft"),
    keys.axis("pageup", "pagedown"),
    keys.axis("arrowup", "arrowdown"),
  );
  const zoom = keys.axis("-", "+");
  if (step.length() > 0) camera.move(step.multiplyScalar(MOVE_SPEED * time));
  if (zoom !== 0) camera.zoom(ZOOM_SPEED ** (zoom * time));
  if (arrows.length() === 0) return;
  if (probe.isActive) probe.nudge(arrows.multiplyScalar(PROBE_SPEED * time));
  else camera.turn(arrows.x * TURN_SPEED * time, -arrows.z * TURN_SPEED * time);
}

function hints(mode: CameraMode, { probe, race }: Tools): HTMLElement[] {
  const driving = { "↑": "accelerate", "↓": "brake and reverse", "← →": "steer", Esc: "stop driving" };
  const probing = { Click: "place the probe", "← ↑ ↓ →": "move it", "PgUp PgDn": "raise, lower", Scroll: "zoom" };
  const orbiting = { Drag: "orbit", "Right-drag": "pan", Scroll: "zoom", Click: "inspect", "Double-click": "go there" };
  const flying = { Drag: "look", "W A S D": "fly", "Q E": "down, up", Shift: "faster", Click: "inspect" };
  const shown = race.isDriving ? driving : probe.isActive ? probing : mode === "orbit" ? orbiting : flying;
  return Object.entries(shown).map(([keys, action]) => span("hint", element("kbd", {}, keys), action));
}
