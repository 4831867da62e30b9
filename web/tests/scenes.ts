// Small scenes for the package's tests, in metres.

import { Mesh, type MeshOptions, Source } from "kcol/full";

export const FLOOR = [-9, 0, -9, -9, 0, 9, 9, 0, 9, -9, 0, -9, 9, 0, 9, 9, 0, -9];

export const floor = (options?: MeshOptions): Mesh => new Mesh(Source.fromTriangles(FLOOR), options);
