import { Box3, Vector3 } from "three";

import { type Face, type OpenCourse, REJECT_ROAD, SOFT_WALL, TRICKABLE, centroidOf, variantOf } from "../course";
import { Overlay, themeColor } from "../scene/overlay";
import { button, capitalized, coordinates, element, facts, fill, hex, node, span, swatch } from "../ui/dom";
import type { Viewer } from "../viewer";

const FLAGS = { trickable: TRICKABLE, "reject road": REJECT_ROAD, "soft wall": SOFT_WALL };

/** The card of the selected face. */
export class FaceCard {
  private readonly overlay: Overlay;

  constructor(private readonly viewer: Viewer) {
    this.overlay = new Overlay(viewer.stage);
    button("face-close").onclick = () => this.select(undefined);
    viewer.onCourse(() => this.select(undefined));
  }

  select(prism: number | undefined): void {
    const { course, camera } = this.viewer;
    const face = prism === undefined ? undefined : course?.face(prism);
    this.overlay.clear();
    node("face").hidden = !face;
    if (!course || !face) return;

    const color = themeColor("selected");
    const size = new Box3().setFromPoints(face.corners).getSize(new Vector3()).length();
    const centroid = centroidOf(face);
    this.overlay.faces([face], color);
    this.overlay.arrow(centroid, centroid.clone().addScaledVector(face.normal, size / 4), color, size / 16);
    button("face-go").onclick = () => camera.flyTo(camera.closeUp(centroid, 2.5 * size));

    const corners = face.corners.map((corner) => element("div", {}, coordinates(corner, course.scale < 0.05 ? 4 : 2)));
    node("face-title").textContent = `${course.data.dialect ? "Prism" : "Triangle"} ${face.prism}`;
    fill(
      node("face-facts"),
      ...facts({
        ...attributeInWords(course, face),
        Normal: coordinates(face.normal, 4),
        Corners: element("div", {}, ...corners),
      }),
    );
  }
}

function attributeInWords(course: OpenCourse, { attribute, entry }: Face) {
  const type = course.typeName(attribute);
  if (type === undefined) return { Attribute: hex(attribute) };
  const variant = variantOf(attribute);
  const variantName = course.variantName(attribute);
  const light = (attribute >> 8) & 7;
  const wheelDepth = (attribute >> 11) & 3;
  const flags = Object.entries(FLAGS).flatMap(([name, bit]) => (attribute & bit ? [name] : []));
  return {
    Attribute: hex(attribute),
    Type: span("keyed", swatch(course.data.legend[entry]?.color ?? []), capitalized(type)),
    Variant: variantName ? `${variant}, ${variantName}` : String(variant),
    Light: light > 0 && String(light),
    "Wheel depth": wheelDepth > 0 && String(wheelDepth),
    Flags: capitalized(flags.join(", ")),
  };
}
