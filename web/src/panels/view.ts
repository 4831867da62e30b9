// The View tab and the legend: what is drawn of the course.

import { MathUtils } from "three";

import { type OpenCourse, SOFT_WALL, TRICKABLE } from "../course";
import { NO_LIMIT } from "../scene/course-view";
import { button, count, element, fill, input, node, rounded, span, swatch } from "../ui/dom";
import type { Viewer } from "../viewer";

const MARKS = { trickable: TRICKABLE, soft: SOFT_WALL };

export function connectView(viewer: Viewer): void {
  const { display } = viewer.courseView;
  const bottom = input("slice-bottom");
  const top = input("slice-top");

  const apply = () => {
    if (!viewer.course) return;
    display.showsBacks = input("backs").checked;
    display.wireframe = input("wireframe").checked;
    const marked = Object.entries(MARKS).filter(([id]) => input(id).checked && !input(id).disabled);
    display.markedBits = marked.reduce((bits, [, bit]) => bits | bit, 0);
    const { min, max } = viewer.course.bounds;
    const decimals = max.y - min.y < 100 ? 2 : 0;
    const height = (slider: HTMLInputElement) => {
      const y = viewer.course?.bounds.isEmpty() ? 0 : MathUtils.lerp(min.y, max.y, slider.valueAsNumber);
      slider.ariaValueText = node(`${slider.id}-value`).textContent = rounded(y, decimals);
      return y;
    };
    display.slice = [height(bottom), height(top)];
    // At either end of its range a slider cuts nothing, not even by rounding.
    if (bottom.valueAsNumber === 0) display.slice[0] = -NO_LIMIT;
    if (top.valueAsNumber === 1) display.slice[1] = NO_LIMIT;
    viewer.courseView.update();
  };
  bottom.oninput = () => (top.valueAsNumber = Math.max(top.valueAsNumber, bottom.valueAsNumber));
  top.oninput = () => (bottom.valueAsNumber = Math.min(top.valueAsNumber, bottom.valueAsNumber));
  node("view-panel").addEventListener("input", apply);
  viewer.keys.on("b", () => input("backs").click());
  viewer.keys.on("x", () => input("wireframe").click());

  viewer.onCourse((course, isRevision) => {
    if (!isRevision) {
      bottom.valueAsNumber = 0;
      top.valueAsNumber = 1;
    }
    for (const [id, bit] of Object.entries(MARKS)) {
      const faces = course.data.types ? course.data.faces.attributes.filter((bits) => bits & bit).length : 0;
      input(id).disabled = faces === 0;
      node(`${id}-count`).textContent = count(faces);
    }
    display.hidden.clear();
    fillLegend(viewer, course);
    apply();
  });
}

function fillLegend({ courseView }: Viewer, { data }: OpenCourse): void {
  const { hidden } = courseView.display;
  const faces = new Uint32Array(data.legend.length);
  for (const entry of data.entries) faces[entry] = (faces[entry] ?? 0) + 1;
  const boxes: HTMLInputElement[] = [];
  const apply = () => {
    boxes.forEach((box, entry) => (box.checked ? hidden.delete(entry) : hidden.add(entry)));
    button("legend-all").textContent = hidden.size > 0 ? "Show all" : "Hide all";
    courseView.update();
  };
  const rows = data.legend.map(({ color, label }, entry) => {
    const box = element("input", { type: "checkbox", checked: true, onchange: apply });
    boxes.push(box);
    const name = span("name", label.replaceAll("-", " "));
    return element("label", {}, box, swatch(color), name, span("muted", count(faces[entry] ?? 0)));
  });
  button("legend-all").onclick = () => {
    for (const box of boxes) box.checked = hidden.size > 0;
    apply();
  };
  fill(node("legend-rows"), ...rows);
  apply();
}
