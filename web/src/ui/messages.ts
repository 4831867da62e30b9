// The library's messages, as the page shows them.

import { forThisPage } from "./advice";
import { type Child, capitalized, element, node } from "./dom";

/** Names are between backquotes, and controls between quotation marks. */
export const message = (text: string): Child[] =>
  forThisPage(text)
    .split(/(`.*?`|“.*?”)/)
    .map((part, index) => {
      if (index % 2 === 0) return part;
      return part.startsWith("`") ? element("code", {}, part.slice(1, -1)) : linkTo(part.slice(1, -1));
    });

/** One of the library's clauses, as a sentence of its own. */
export const sentence = (clause: string): Child[] => message(`${capitalized(forThisPage(clause))}.`);

export const warningsIn = (warnings: string[]): HTMLElement[] =>
  warnings.map((warning) => element("p", { className: "warning" }, ...sentence(warning)));

/** A link that takes the user to the Build tab's control of this name. */
function linkTo(name: string): Child {
  const rows = [...node("build-form").querySelectorAll(".field, .option")];
  const row = rows.find(({ textContent }) => textContent.trim().startsWith(name));
  if (!row) return `“${name}”`;
  const onclick = (event: Event) => {
    event.preventDefault();
    node("build-tab").click();
    row.closest("details")?.setAttribute("open", "");
    row.querySelector<HTMLElement>("select, input:is(:checked, :not([type=radio]))")?.focus();
  };
  return element("a", { href: "#", onclick }, name);
}
