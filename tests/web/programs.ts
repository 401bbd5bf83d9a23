// The project's programs, for the tests to start and stop.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

export const build = process.env.SQECS_BUILD ?? "";
export const root = process.env.SQECS_ROOT ?? "";

export const projectFile = (path: string) => readFileSync(`${root}/${path}`, "utf8");

/** Runs SQL in the native build, and gives the last line that it prints. */
export function shell(sql: string, database = ":memory:"): string {
  const options = ["-init", "/dev/null", "-bail", "-cmd", `.load ${build}/ecs`, database];
  const printed = execFileSync(process.env.SQLITE3 ?? "sqlite3", options, {
    input: sql,
    encoding: "utf8",
    stdio: "pipe",
  });
  return printed.trimEnd().split("\n").at(-1) ?? "";
}

export class Program {
  readonly #process;
  readonly #lines;
  readonly #exit;
  #errors = "";

  constructor(command: string, args: string[], env: Record<string, string> = {}) {
    this.#process = spawn(command, args, { cwd: root, env: { ...process.env, ...env } });
    this.#lines = createInterface({ input: this.#process.stdout })[Symbol.asyncIterator]();
    this.#exit = once(this.#process, "close");
    this.#process.stderr.on("data", (chunk: Buffer) => (this.#errors += chunk.toString()));
  }

  /** Reads on to the first line that has a match, and gives that. */
  async read(pattern: RegExp): Promise<string> {
    for (let line; !(line = await this.#lines.next()).done;) {
      const match = pattern.exec(line.value);
      if (match) return match[0];
    }
    throw new Error(`the program never printed ${pattern}: ${JSON.stringify(await this.ended())}`);
  }

  address(): Promise<string> {
    return this.read(/http:\/\/127\.0\.0\.1:\d+\/(\w+\/)?/);
  }

  type(line: string): void {
    this.#process.stdin.write(`${line}\n`);
  }

  async ended(): Promise<{ code: number | null; errors: string }> {
    await this.#exit;
    return { code: this.#process.exitCode, errors: this.#errors };
  }

  stop(): ReturnType<Program["ended"]> {
    this.#process.kill();
    return this.ended();
  }
}
