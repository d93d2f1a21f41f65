/** The names of a database's files, as the core lists them. The core must have been started. */

import { type DatabaseFiles, databaseFiles } from "../../pkg/callscope";

let formats: DatabaseFiles[] | undefined;

/** The preferred format comes first. */
export function databaseFormats(): DatabaseFiles[] {
  formats ??= databaseFiles();
  return formats;
}

/** The main files, and then the files of values. A user may name a database by any of them. */
export function databaseFileNames(): string[] {
  return [
    ...databaseFormats().map(({ main }) => main),
    ...databaseFormats().flatMap(({ required, optional }) => [...required, ...optional]),
  ];
}
