// Errors as they cross to another process or thread.
import { ClusterError, GpuError, InputError, messageOf, StorageError, type SortlastError } from '../common/errors.ts';

export interface SerializedError {
  name: string;
  message: string;
}

export const serializeError = (error: unknown): SerializedError => ({
  name: error instanceof Error ? error.name : 'Error',
  message: messageOf(error),
});

/** An error of the class that was thrown over there, if that was one of ours. */
export function deserializeError({ name, message }: SerializedError): SortlastError {
  return new ([InputError, StorageError, GpuError].find((known) => known.name === name) ?? ClusterError)(message);
}
