/** Starts to download a WebAssembly file. */
export const read = (url: URL): Promise<Response | BufferSource> => fetch(url);
