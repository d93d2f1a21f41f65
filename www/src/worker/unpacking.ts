/** Takes single files out of an archive, so that a copy holds nothing else of it. */

import { FoundProfiles } from "../../pkg/callscope";
import type { LocalFile } from "../host/blob-file";

const PIECE = 16 << 20;

/** The members of `archive` that have one of the `wanted` paths. */
export async function unpacked(archive: LocalFile, wanted: Set<string>): Promise<LocalFile[]> {
  const bytes = new Uint8Array(await archive.blob.arrayBuffer());
  const read = (start: number, length: number) => bytes.subarray(start, start + length);
  const argument = archive.argument ?? (archive.chosen ? archive.path : archive.path.split("/")[0]);
  const found = new FoundProfiles([{ ...archive, size: bytes.length, request: () => true, read }]);
  const member = (file: number): LocalFile => {
    const [size, pieces] = [found.size(file), [] as Blob[]];
    for (let start = 0; start < size; start += PIECE) {
      pieces.push(new Blob([found.read(file, start, Math.min(start + PIECE, size)) as BlobPart]));
    }
    return { path: found.path(file), chosen: false, argument, blob: new Blob(pieces) };
  };
  try {
    const files = found.profiles().flatMap((profile) => profile.files);
    return files.filter((file) => wanted.has(found.path(file))).map(member);
  } finally {
    found.free();
  }
}
