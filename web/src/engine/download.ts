/**
 * Returns a function that gives one of the site's own files, made into something by `prepare`.
 *
 * The result is kept, so the page goes on with no network. A failure is not, so the next call tries again.
 */
export function downloadOnce<T>(
  url: string,
  what: string,
  prepare: (bytes: Uint8Array<ArrayBuffer>) => T | Promise<T>,
): () => Promise<T> {
  let kept: Promise<T> | undefined;
  const download = async () => {
    const response = await fetch(url).catch(() => undefined);
    const bytes = response?.ok ? await response.arrayBuffer().catch(() => undefined) : undefined;
    if (!bytes) throw new Error(`${what} did not download; check your connection, and reload the page`);
    return prepare(new Uint8Array(bytes));
  };
  return () =>
    (kept ??= download().catch((error: unknown) => {
      kept = undefined;
      throw error;
    }));
}
