// What the probe touches, in the scene and in words.

import { Box3 } from "three";

import type { Probed } from "#engine";

import { type OpenCourse, toVector3 } from "../course";
import type { ProbeQuery } from "../engine/worker";
import { type Overlay, themeColor } from "../scene/overlay";
import { element, exactly, facts, fill, hex, input, node, plural, tableRow } from "../ui/dom";

const MAX_LISTED = 300;

export function drawAnswer(
  overlay: Overlay,
  course: OpenCourse,
  query: ProbeQuery,
  { contacts, push, leaves = [] }: Probed,
): void {
  const center = toVector3(query.center);
  const freed = toVector3(push).add(center);
  overlay.clear();
  for (const leaf of input("probe-leaf").checked ? leaves : []) {
    overlay.box(new Box3(toVector3(leaf.min), toVector3(leaf.max)), themeColor("leaf"));
    overlay.faces(course.faces(leaf.prisms), themeColor("leaf"), { opacity: 0.1, width: 1 });
  }
  overlay.faces(course.faces(contacts.map(({ prism }) => prism)), themeColor("contact"), { opacity: 0.25, width: 2 });
  overlay.sphere(center, query.radius, themeColor("selected"));
  overlay.dots(
    contacts.flatMap(({ point }) => (point ? [toVector3(point)] : [])),
    themeColor("contact"),
    11,
  );
  if (query.rule === "moving") overlay.lines([toVector3(query.previous), center], themeColor("selected"), 1.5);
  if (freed.equals(center)) return;
  overlay.sphere(freed, query.radius, themeColor("push"), 0.25);
  overlay.arrow(center, freed, themeColor("push"), query.radius / 4);
}

export function describeAnswer(
  course: OpenCourse,
  query: ProbeQuery,
  { contacts, push, leaves }: Probed,
  select: (prism: number) => void,
): void {
  const touched = new Set(contacts.map(({ prism }) => prism));
  const link = (prism: number) => {
    const className = touched.has(prism) ? "chip touched" : "chip";
    return element("button", { className, onclick: () => select(prism) }, String(prism));
  };
  const rows = contacts.slice(0, MAX_LISTED).map(({ prism, attribute, feature, depth }) => {
    return tableRow("td", link(prism), course.typeName(attribute) ?? hex(attribute), feature, exactly(depth));
  });
  const note = (text: string) => element("p", { className: "muted" }, text);
  const limit = course.data.sphereRadius;
  const leafSections = (leaves ?? []).flatMap(({ model, min, max, prisms }) => [
    element(
      "h3",
      { className: "key leaf" },
      `Leaf of side ${Math.round(max[0] - min[0])}`,
      model !== undefined && ` in model ${model}`,
    ),
    note(
      `It lists ${plural(prisms.length, "prism")}${prisms.length > MAX_LISTED ? `, of which these are the first` : ""}.`,
    ),
    element("div", { className: "chips" }, ...prisms.slice(0, MAX_LISTED).map(link)),
  ]);
  fill(
    node("probe-answer"),
    query.hasGameRules && !!limit && query.radius > limit && note(`The game shrinks the radius to ${limit}.`),
    element("h3", { className: "key contact" }, plural(contacts.length, "contact")),
    rows.length > 0 && element("table", {}, tableRow("th", "Prism", "Type", "At", "Depth"), ...rows),
    element("dl", { className: "push" }, ...facts({ Push: push.map(exactly).join(", ") })),
    ...leafSections,
    !leaves && note("A model has no octree. The game's rules build one."),
    leaves?.length === 0 && note("The centre is outside the octree, so no leaf holds it."),
  );
}
