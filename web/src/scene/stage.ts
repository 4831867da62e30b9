import {
  type BufferGeometry,
  DirectionalLight,
  type Material,
  type Object3D,
  HemisphereLight,
  PerspectiveCamera,
  Scene,
  Vector2,
  type Vector3,
  WebGLRenderer,
} from "three";

export type Drawn = Object3D & { geometry: BufferGeometry; material: Material };

/** After a stall or a hidden tab, animations go on from where they were. */
const MAX_FRAME_SECONDS = 0.25;

/** The canvas and its scene. It draws only when something has changed. */
export class Stage {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(45);
  /** The size of the part of the canvas that the panel leaves free, in CSS pixels. The view is centred on it. */
  readonly freeSize = new Vector2(1, 1);
  private readonly renderer: WebGLRenderer;
  private readonly updates: ((seconds: number) => void)[] = [];
  private readonly discarded: Drawn[] = [];
  private isStale = true;

  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly freeArea: HTMLElement,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    const sun = new DirectionalLight(0xffffff, 1.8);
    sun.position.set(0.4, 1, 0.3);
    this.scene.add(sun, new HemisphereLight(0xffffff, 0x404858, 1.6));
    this.resize();
    new ResizeObserver(() => this.resize()).observe(freeArea);
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    let last = 0;
    this.renderer.setAnimationLoop((now) => {
      const seconds = Math.min((now - last) / 1000, MAX_FRAME_SECONDS);
      last = now;
      for (const update of this.updates) update(seconds);
      if (this.isStale) this.draw();
    });
  }

  /** Calls `update` before every frame of the display, drawn or not. */
  onFrame(update: (seconds: number) => void): void {
    this.updates.push(update);
  }

  redraw(): void {
    this.isStale = true;
  }

  /** Removes `object`. It is freed after the next frame, by when its successor shares its compiled shader. */
  discard(object: Drawn): void {
    this.discarded.push(object.removeFromParent());
    this.redraw();
  }

  /** The centre of the view, in CSS pixels. */
  center(): Vector2 {
    const { x, y, width, height } = this.freeArea.getBoundingClientRect();
    return new Vector2(x + width / 2, y + height / 2);
  }

  /** Where a point of the course is in the window, unless it is behind the camera. */
  toWindow(point: Vector3): Vector2 | undefined {
    const { x, y, z } = point.clone().project(this.camera);
    if (Math.abs(z) > 1) return undefined;
    return new Vector2(((x + 1) / 2) * this.canvas.clientWidth, ((1 - y) / 2) * this.canvas.clientHeight);
  }

  private draw(): void {
    this.renderer.render(this.scene, this.camera);
    this.isStale = false;
    for (const { geometry, material } of this.discarded.splice(0)) {
      geometry.dispose();
      material.dispose();
    }
  }

  private resize(): void {
    const width = Math.max(this.canvas.clientWidth, 1);
    const height = Math.max(this.canvas.clientHeight, 1);
    const center = this.center();
    this.freeSize.set(this.freeArea.clientWidth, this.freeArea.clientHeight).clampScalar(1, Infinity);
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.setViewOffset(width, height, width / 2 - center.x, height / 2 - center.y, width, height);
    this.redraw();
  }
}
