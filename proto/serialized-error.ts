// Errors as they cross to another process or thread.
import {
  ClusterError,
  GpuError,
  GpuOutOfMemoryError,
  InputError,
  messageOf,
  StorageError,
  type SortlastError,
} from '../common/errors.ts';

export interface SerializedError {
  name: string;
  message: string;
}

export const serializeError = (error: unknown): SerializedError => ({
  name: error instanceof Error ? error.name : 'Error',
  message: messageOf(error),
});

/** Restores the error's class if it is one of ours. Any other becomes a ClusterError. */
export function deserializeError({ name, message }: SerializedError): SortlastError {
  return new (
    [InputError, StorageError, GpuError, GpuOutOfMemoryError].find((known) => known.name === name) ?? ClusterError
  )(message);
}
