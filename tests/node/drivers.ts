import { DatabaseSync } from "node:sqlite";

import Database from "better-sqlite3";
import type { Connection } from "sqlite-ecs";

/** How to open a file with each driver. Neither waits for a lock. */
export const drivers: Record<string, (path: string) => Connection> = {
  "node:sqlite": (path) => new DatabaseSync(path, { allowExtension: true }),
  "better-sqlite3": (path) => new Database(path, { timeout: 0 }),
};
