import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const folders = (process.env.PATH ?? "").split(delimiter);
const onPath = folders.flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")]);

export const launchOptions = {
  // With neither of these, Playwright uses the Chromium that it has downloaded.
  executablePath: process.env.CHROMIUM ?? onPath.find((path) => existsSync(path)),
  // This allows WebGL in software, where there is no graphics card.
  args: ["--enable-unsafe-swiftshader", "--disable-quic"],
};
