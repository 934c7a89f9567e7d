/** The base of every error that sortlast raises on purpose. Its message is written for the user. */
export class SortlastError extends Error {
  override name = 'SortlastError';
}

/** Wrong usage, or a broken config, scene or model. The message names the file, the place and the cause. */
export class InputError extends SortlastError {
  override name = 'InputError';
}

/** No usable GPU driver was found, or the device failed. */
export class GpuError extends SortlastError {
  override name = 'GpuError';
}

/** An allocation on the GPU failed. Workers answer it by lowering their budget, so users seldom see it. */
export class GpuOutOfMemoryError extends GpuError {
  override name = 'GpuOutOfMemoryError';
}

/** Workers could not be started, or too many were lost to go on. */
export class ClusterError extends SortlastError {
  override name = 'ClusterError';
}

/** The cache or an output file could not be written or read back. */
export class StorageError extends SortlastError {
  override name = 'StorageError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
