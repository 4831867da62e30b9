import { compiledEngine } from "./engine/engine";
import { connectNavigation } from "./navigation";
import { connectBuild } from "./panels/build";
import { CheckPanel } from "./panels/check";
import { FaceCard } from "./panels/face";
import { connectFiles } from "./panels/files";
import { connectKmp } from "./panels/kmp";
import { connectOpening } from "./panels/open";
import { Probe } from "./panels/probe";
import { RacePanel } from "./panels/race";
import { connectView } from "./panels/view";
import { Workspace } from "./project/workspace";
import { messageOf, notify, report } from "./ui/notices";
import { Viewer } from "./viewer";

function start(): void {
  // This starts the longest download early. The job that needs it reports a failure.
  compiledEngine().catch(() => undefined);
  const viewer = new Viewer();
  const workspace = new Workspace(viewer);
  const faceCard = new FaceCard(viewer);
  const probe = new Probe(viewer, faceCard);
  const race = new RacePanel(viewer);
  const check = new CheckPanel(viewer, workspace, faceCard, probe);
  connectFiles(viewer, workspace);
  connectBuild(viewer, workspace);
  connectView(viewer);
  connectKmp(viewer);
  connectNavigation(viewer, { faceCard, probe, race, check });
  connectOpening(viewer, workspace);
}

addEventListener("unhandledrejection", ({ reason }) => report(reason));
try {
  start();
} catch (error) {
  notify("error", `The viewer needs WebGL 2 and WebAssembly, and could not start: ${messageOf(error)}`);
}
