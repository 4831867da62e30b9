/** A course's file and those that go with it, ready for the engine to open. */
export interface CourseFiles {
  /** The name of the course's own file. */
  name: string;
  /** The KCL to take, if that file is an archive with several. */
  member?: string;
  flags?: string;
  kmp?: string;
  bytes: Record<string, Uint8Array<ArrayBuffer>>;
  /** The demo's lap is in the engine, and not in a KMP. */
  hasDemoLap?: boolean;
}

/** The page keeps copies of a file in its workers, and WebAssembly has 4 GiB in all. */
const MAX_FILE_BYTES = 512 * 2 ** 20;
const COURSE = /\.(kcl|szs|obj|gltf|glb|c?arc|[nrs]arc|u8)$/i;
/** Files that come with a model, and that the user does not expect to see. */
const ASSET = /\.(mtl|bin|png|jpe?g)$/i;
const KMP = /\.kmp$/i;
const FLAGS = /\.flag$/i;

/** The path that the engine opens. */
export const pathOf = ({ name, member }: CourseFiles): string => (member === undefined ? name : `${name}/${member}`);

export const stem = (name: string): string => name.replace(/\.[^.]*$/, "");

const isCompanion = (name: string) => KMP.test(name) || FLAGS.test(name);

const courseAmong = (names: string[]) =>
  names.find((name) => COURSE.test(name)) ?? names.find((name) => !isCompanion(name) && !ASSET.test(name));

/** Whether these are a KMP or a flag file without a course, and so belong to the one that is open. */
export const joinsOpenCourse = (names: string[]): boolean =>
  courseAmong(names) === undefined && names.some(isCompanion);

/** Those of `names` that play no part, such as a second course. */
export const unusedNames = (names: string[], { name: course, kmp, flags }: CourseFiles): string[] =>
  names.filter((name) => ![course, kmp, flags].includes(name) && !ASSET.test(name));

/** Reads the files that the user chose, and adds them to `joined` if that is given. */
export async function readFiles(chosen: File[], joined: CourseFiles | undefined): Promise<CourseFiles> {
  const names = chosen.map((file) => file.name);
  const base = joined ?? { name: courseAmong(names) ?? names[0] ?? "", bytes: {} };
  const files: CourseFiles = { ...base, bytes: { ...base.bytes } };
  for (const file of chosen) files.bytes[file.name] = await bytesOf(file);
  // Of several, the one with the course's own name is meant.
  const companion = (kind: RegExp) => {
    const found = names.filter((name) => name !== files.name && kind.test(name));
    return found.find((name) => stem(name) === stem(files.name)) ?? found[0];
  };
  return { ...files, kmp: companion(KMP) ?? files.kmp, flags: companion(FLAGS) ?? files.flags };
}

async function bytesOf(file: File): Promise<Uint8Array<ArrayBuffer>> {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`${file.name}: it is over ${MAX_FILE_BYTES / 2 ** 20} MiB, the viewer's limit; use the command`);
  }
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch {
    throw new Error(`${file.name}: the browser cannot read it; if it is a folder, choose the files inside`);
  }
}
