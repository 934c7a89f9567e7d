// The made-up paths of a stream's steps. Like a file's extension, a path says whether the step is a volume.
export type StepKind = 'image' | 'mesh';

export const STEP_PATHS = { image: /^stream "[^]*", image \d+$/, mesh: /^stream "[^]*", mesh \d+$/ };

export const formatStepPath = (stream: string, kind: StepKind, index: number): string =>
  `stream "${stream}", ${kind} ${index}`;

export const isStepPath = (path: string): boolean => STEP_PATHS.image.test(path) || STEP_PATHS.mesh.test(path);
