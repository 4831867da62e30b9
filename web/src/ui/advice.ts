// The library's advice names the command's options. Here it must name the page's controls, between quotation marks.

const REWORDINGS: [RegExp, string][] = [
  [/`kcol fix --move [^`]*` moves a KCL/g, "“Raise the course by”, in the Build tab, moves a model or a bare KCL"],
  [/run `kcol fix --horizontal-walls road` \(or `drop`\)/g, "set “Horizontal walls” to Road or Drop in the Build tab"],
  [/run `kcol fix --drop-slivers`/g, "tick “Drop slivers” in the Build tab"],
  [/run `kcol fix`/g, "use the Build tab with “Bean corners” at Soften"],
  [/with `kcol build`/g, "in the Build tab"],
  [/`kcol check` on the model says where/g, "before the model is built, the Check tab says where"],
  [/(?:build|check) with --scale (\d+)/g, "set “Scale” to $1 in the Build tab"],
  [/--scale (\d+)/g, "a “Scale” of $1"],
  [/\(--prefer\)/g, "with “Prefer”"],
  [/leave such faces out \(--skip-unflagged\)/g, "tick “Leave out faces with no attribute”"],
  [/\(--drop-slivers\)/g, "with “Drop slivers”"],
  [/the tolerance \(--tolerance\), or choose/g, "“Tolerance”, or set “Game” to"],
  [/\(--flags\)/g, "in a flag file"],
  [/name the dialect \(--dialect\)/g, "choose its dialect"],
  [/add it to the files, or correct the name/g, "choose the two files together"],
];

export const forThisPage = (advice: string): string =>
  REWORDINGS.reduce((text, [command, control]) => text.replace(command, control), advice);
