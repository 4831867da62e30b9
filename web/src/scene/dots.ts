import { BufferAttribute, BufferGeometry, type Color, Points, ShaderMaterial, type Vector3 } from "three";

const vertexShader = /* glsl */ `
  attribute vec3 tint;
  attribute float size;
  uniform float pixelRatio;
  uniform float nearest;
  varying vec3 color;
  varying float opacity;

  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    color = tint;
    opacity = smoothstep(nearest, 2.0 * nearest + 1e-20, -seen.z);
    gl_PointSize = size * pixelRatio;
    gl_Position = projectionMatrix * seen;
  }
`;

const fragmentShader = /* glsl */ `
  uniform float outline;
  varying vec3 color;
  varying float opacity;

  void main() {
    float radius = 2.0 * length(gl_PointCoord - 0.5);
    vec3 shade = mix(color, vec3(0.01), outline * smoothstep(0.62, 0.74, radius));
    gl_FragColor = vec4(shade, opacity * (1.0 - smoothstep(0.86, 1.0, radius)));
    #include <colorspace_fragment>
  }
`;

export interface DotStyle {
  isOutlined: boolean;
  /** Dots nearer to the camera than this are not drawn. */
  nearest?: number;
}

/** Round dots of a constant size on screen, which show through everything. */
export class Dots extends Points<BufferGeometry, ShaderMaterial> {
  constructor(count: number, { isOutlined, nearest = 0 }: DotStyle) {
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(new Float32Array(3 * count), 3))
      .setAttribute("tint", new BufferAttribute(new Float32Array(3 * count), 3))
      .setAttribute("size", new BufferAttribute(new Float32Array(count), 1));
    const uniforms = {
      pixelRatio: { value: Math.min(devicePixelRatio, 2) },
      nearest: { value: nearest },
      outline: { value: Number(isOutlined) },
    };
    const blending = { transparent: true, depthTest: false };
    super(geometry, new ShaderMaterial({ vertexShader, fragmentShader, uniforms, ...blending }));
    this.frustumCulled = false;
    this.renderOrder = isOutlined ? 4 : 3;
  }

  /** `size` is in CSS pixels. */
  setDot(index: number, { x, y, z }: Vector3, { r, g, b }: Color, size: number): void {
    this.geometry.getAttribute("position").setXYZ(index, x, y, z).needsUpdate = true;
    this.geometry.getAttribute("tint").setXYZ(index, r, g, b).needsUpdate = true;
    this.geometry.getAttribute("size").setX(index, size).needsUpdate = true;
  }
}
