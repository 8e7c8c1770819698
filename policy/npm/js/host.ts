// Node's files and streams, for the CLI in the wasm module. src/host.rs calls these methods.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

const CHUNK = 64 << 10;

/** Repeats a call while its stream, which another program may have made non-blocking, is not ready. */
function whenReady(call: () => number): number {
  for (;;) {
    try {
      return call();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // Windows reports the end of a pipe as an error.
      if (code === "EOF") return 0;
      if (code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

function withFile<T>(file: string, flags: string, use: (descriptor: number) => T): T {
  const descriptor = fs.openSync(file, flags);
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function kindOf(entry: fs.Stats | fs.Dirent): string {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "directory";
  return entry.isSymbolicLink() ? "link" : "special";
}

/**
 * Gives a draft the owner and the group of a file, and says whether a rename would then keep all that the file is.
 * It would not if the file has other hard links, or an owner to whom this user cannot give files.
 */
function takeIdentity(draft: number, file: fs.Stats): boolean {
  // Node neither reads nor sets an owner there.
  if (process.platform === "win32") return false;
  try {
    fs.fchownSync(draft, file.uid, file.gid);
  } catch {
    return false;
  }
  return file.nlink === 1;
}

function overwrite(target: string, bytes: Uint8Array): void {
  withFile(target, "r+", (descriptor) => {
    fs.writeFileSync(descriptor, bytes);
    fs.ftruncateSync(descriptor, bytes.length);
    fs.fsyncSync(descriptor);
  });
}

/** `Job` of the CLI's host.rs, without its files. */
interface Job {
  program: string;
  words: string[];
  environment: [string, string][];
  milliseconds: number;
  bytes: number;
}

interface Ended {
  how: "succeeded" | "failed" | "too slow" | "too long";
  printed: Uint8Array;
}

/** A private directory in which one program runs. */
class Scratch {
  // Most runs start no program, and need not load these modules.
  #load = createRequire(import.meta.url);
  #root = fs.mkdtempSync(path.join(this.#load("node:os").tmpdir(), "rayward-"));

  add(name: string, bytes: Uint8Array): void {
    const file = path.join(this.#root, "work", name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, bytes);
  }

  run(json: string): Ended {
    const job: Job = JSON.parse(json);
    const { spawnSync }: typeof import("node:child_process") = this.#load("node:child_process");
    const home = path.resolve(this.#root, "home");
    fs.mkdirSync(home);
    const { error, status, stdout, stderr } = spawnSync(job.program, job.words, {
      cwd: path.join(this.#root, "work"),
      env: { ...Object.fromEntries(job.environment), HOME: home },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: job.milliseconds,
      maxBuffer: job.bytes,
      killSignal: "SIGKILL",
    });
    const code = (error as NodeJS.ErrnoException | undefined)?.code;
    if (code === "ETIMEDOUT") return { how: "too slow", printed: stderr };
    if (code === "ENOBUFS") return { how: "too long", printed: stderr };
    if (error) throw error;
    return status === 0 ? { how: "succeeded", printed: stdout } : { how: "failed", printed: stderr };
  }

  remove(): void {
    fs.rmSync(this.#root, { recursive: true, force: true });
  }
}

export const host = {
  read: (file: string, limit: number): Uint8Array =>
    withFile(file, "r", (descriptor) => {
      const chunks: Buffer[] = [];
      for (let left = limit; left > 0; ) {
        const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK));
        const length = whenReady(() => fs.readSync(descriptor, chunk));
        if (length === 0) break;
        chunks.push(chunk.subarray(0, length));
        left -= length;
      }
      return Buffer.concat(chunks);
    }),

  open(file: string) {
    const descriptor = fs.openSync(file, "r");
    return {
      read: (buffer: Uint8Array): number => whenReady(() => fs.readSync(descriptor, buffer)),
      close: (): void => fs.closeSync(descriptor),
    };
  },

  replace(file: string, bytes: Uint8Array): void {
    const exists = fs.existsSync(file);
    const target = exists ? fs.realpathSync.native(file) : file;
    // Opening it refuses a read-only file, which a rename would replace.
    const before = exists ? withFile(target, "r+", (descriptor) => fs.fstatSync(descriptor)) : undefined;
    const draft = path.join(path.dirname(target), `.tmp${globalThis.crypto.randomUUID()}`);
    try {
      const canTakeItsPlace = withFile(draft, "wx", (descriptor) => {
        const isAlike = before === undefined || takeIdentity(descriptor, before);
        if (before) fs.fchmodSync(descriptor, before.mode);
        fs.writeFileSync(descriptor, bytes);
        fs.fsyncSync(descriptor);
        return isAlike;
      });
      // Waiting for the disk can take longer than all the rest of a run.
      if (before && fs.statSync(target).mtimeMs !== before.mtimeMs) throw new Error("it has changed since it was read");
      if (canTakeItsPlace) {
        fs.renameSync(draft, target);
        return;
      }
    } catch (error) {
      fs.rmSync(draft, { force: true });
      throw error;
    }
    try {
      overwrite(target, bytes);
    } catch (error) {
      throw new Error(`${(error as Error).message}; its whole new text is in ${draft}`);
    }
    fs.rmSync(draft);
  },

  kind(file: string): string | undefined {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats && kindOf(stats);
  },

  /** Each entry as `name/kind`. */
  list: (directory: string): string[] =>
    fs.readdirSync(directory, { withFileTypes: true }).map((entry) => `${entry.name}/${kindOf(entry)}`),

  resolve: (file: string): string => fs.realpathSync.native(file).replaceAll(path.sep, "/"),

  readStdin: (buffer: Uint8Array): number => whenReady(() => fs.readSync(0, buffer)),

  write(stream: number, bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) {
      done += whenReady(() => fs.writeSync(stream, bytes, done));
    }
  },

  // Loading `node:tty` takes milliseconds, which a pipe or a file need not pay.
  isTerminal: (stream: number): boolean =>
    fs.fstatSync(stream).isCharacterDevice() && createRequire(import.meta.url)("node:tty").isatty(stream),

  variable: (name: string): string | undefined => process.env[name],

  scratch: (): Scratch => new Scratch(),
};
