/** A connection that can load extensions, such as one of better-sqlite3. */
export interface Database {
  loadExtension(path: string): unknown;
}

/** The path of the extension, for any SQLite binding or the shell's `.load`. */
export function getLoadablePath(): string;

/** Gives the connection a world. */
export function load(db: Database): void;
