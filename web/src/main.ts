import { connectNavigation } from "./navigation";
import { CheckPanel } from "./panels/check";
import { FaceCard } from "./panels/face";
import { connectFix } from "./panels/fix";
import { connectKmp } from "./panels/kmp";
import { Opener } from "./panels/open";
import { Probe } from "./panels/probe";
import { RacePanel } from "./panels/race";
import { connectView } from "./panels/view";
import { messageOf, notify, report } from "./ui/notices";
import { Viewer } from "./viewer";

function start(): void {
  const viewer = new Viewer();
  const opener = new Opener(viewer);
  const faceCard = new FaceCard(viewer);
  const probe = new Probe(viewer, faceCard);
  const race = new RacePanel(viewer);
  const check = new CheckPanel(viewer, faceCard, probe);
  connectFix(viewer, opener);
  connectView(viewer);
  connectKmp(viewer);
  connectNavigation(viewer, { faceCard, probe, race, check });
  opener.openDemo();
}

addEventListener("unhandledrejection", ({ reason }) => report(reason));
try {
  start();
} catch (error) {
  notify("error", `The viewer needs WebGL 2 and WebAssembly, and could not start: ${messageOf(error)}`);
}
