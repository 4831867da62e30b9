// Faces are shaded flat. Edges and hatching are drawn in the same pass, at a constant size on screen.

import { SOFT_WALL, TRICKABLE } from "../course";

export const vertexShader = /* glsl */ `
  attribute float bits;
  uniform vec2 heights;
  varying vec3 barycentric;
  varying float height;
  varying float light;
  flat varying int attributeBits;

  void main() {
    barycentric = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2)));
    height = position.y;
    attributeBits = int(bits);
    float sun = dot(normal, normalize(vec3(0.45, 0.8, 0.35)));
    // Higher ground is lighter, so that a bridge stands out from the road under it.
    float altitude = (position.y - heights.x) / max(heights.y - heights.x, 1e-20);
    light = (0.68 + 0.3 * sun) * (0.88 + 0.24 * altitude);
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }
`;

export const fragmentShader = /* glsl */ `
  uniform vec3 color;
  uniform float opacity;
  uniform vec2 slice;
  uniform bool wireframe;
  uniform int markedBits;
  varying vec3 barycentric;
  varying float height;
  varying float light;
  flat varying int attributeBits;

  float hatch(float slope) {
    return step(0.55, fract((gl_FragCoord.x + slope * gl_FragCoord.y) / 10.0));
  }

  void main() {
    vec3 pixel = fwidth(barycentric);
    if (height < slice.x || height > slice.y) discard;

    vec3 shade = color * light;
    if (!gl_FrontFacing) shade = mix(vec3(0.09, 0.1, 0.16), color * 0.5, 0.25 + 0.5 * hatch(0.0));
    int marks = attributeBits & markedBits;
    if ((marks & ${TRICKABLE}) != 0) shade = mix(shade, vec3(0.1, 0.95, 1.0), 0.55 + 0.4 * hatch(1.0));
    if ((marks & ${SOFT_WALL}) != 0) shade = mix(shade, vec3(1.0, 0.98, 0.7), 0.55 + 0.4 * hatch(-1.0));

    vec3 inside = smoothstep(vec3(0.0), 1.1 * pixel, barycentric);
    float edge = 1.0 - min(inside.x, min(inside.y, inside.z));
    // Outside the wireframe, edges fade as triangles get small, where they would only darken the surface.
    float size = 1.0 - smoothstep(0.01, 0.12, max(pixel.x, max(pixel.y, pixel.z)));
    shade = wireframe ? mix(shade * 0.3, mix(color, vec3(1.0), 0.35), edge) : shade * (1.0 - 0.22 * edge * size);
    gl_FragColor = vec4(shade, mix(opacity, 1.0, wireframe ? 0.6 * edge : 0.15 * edge));
  }
`;
