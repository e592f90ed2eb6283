import { closeSync, constants, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { ModelfitError } from '../contract/errors.ts';

export interface ReadOptions {
  readonly maxBytes: number;
  /** Accepts a pipe or a device, as for `--identity /dev/stdin`. Reading one may block. */
  readonly allowStreams?: boolean;
}

/**
 * Returns the bytes of `file`. Throws `limit-exceeded` above `maxBytes`, and `file-unreadable` for any other failure.
 * The messages omit the path, which the caller adds in the form that it displays.
 */
export function readLimitedFile(file: string, { maxBytes, allowStreams = false }: ReadOptions): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | (allowStreams ? 0 : constants.O_NONBLOCK));
    const stats = fstatSync(descriptor);
    if (!stats.isFile() && !allowStreams) throw new ModelfitError('file-unreadable', 'expected a regular file');
    if (stats.size <= maxBytes) {
      const bytes = stats.isFile() ? readFileSync(descriptor) : readStreamPrefix(descriptor, maxBytes + 1);
      if (bytes.length <= maxBytes) return bytes;
    }
    throw new ModelfitError('limit-exceeded', `the file is larger than the limit of ${maxBytes} bytes`);
  } catch (cause) {
    if (cause instanceof ModelfitError) throw cause;
    throw new ModelfitError('file-unreadable', `cannot read the file: ${describeSystemError(cause)}`, { cause });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** As `readLimitedFile`, but returns undefined for a file that is missing, unreadable or too large. */
export function tryReadLimitedFile(file: string, options: ReadOptions): Buffer | undefined {
  try {
    return readLimitedFile(file, options);
  } catch {
    return undefined;
  }
}

/** Returns the message of a Node system error without the system call and the absolute path that end it. */
export function describeSystemError(error: unknown): string {
  return (error as Error).message.replace(/,.*/s, '');
}

/** Reads until the stream ends or `byteCount` bytes have arrived. */
function readStreamPrefix(descriptor: number, byteCount: number): Buffer {
  const buffer = Buffer.allocUnsafeSlow(byteCount);
  let length = 0;
  for (let count = 1; count > 0 && length < byteCount; length += count) {
    count = readSync(descriptor, buffer, length, byteCount - length, null);
  }
  return buffer.subarray(0, length);
}
