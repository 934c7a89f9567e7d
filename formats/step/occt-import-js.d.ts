// This package comes without types.
declare module 'occt-import-js' {
  /** Linear red, green and blue. */
  type Color = [number, number, number];

  export interface OcctNode {
    name: string;
    meshes: number[];
    children: OcctNode[];
  }

  export interface OcctMesh {
    name: string;
    color?: Color;
    /** The triangles of each face, with `last` included. */
    brep_faces: { first: number; last: number; color: Color | null }[];
    attributes: { position: { array: number[] }; normal?: { array: number[] } };
    index: { array: number[] };
  }

  interface Occt {
    ReadStepFile(content: Uint8Array, parameters: object): { success: boolean; root: OcctNode; meshes: OcctMesh[] };
  }

  export default function load(options: object): Promise<Occt>;
}
