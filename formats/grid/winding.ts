// Writers disagree on which way a wedge's corners run, and a mirrored mesh has every cell inside out.

/**
 * Whether a face's normal points towards the centre of its cell. The cell's corners start at `start` in `items`, and
 * `face` holds places among them.
 */
export function facesInwards(
  points: ArrayLike<number>,
  items: ArrayLike<number>,
  start: number,
  corners: number,
  face: number[],
): boolean {
  const origin = 3 * items[start + face[0]];
  const offset = (place: number, axis: number) => points[3 * items[start + place] + axis] - points[origin + axis];
  let outwards = 0;
  for (let axis = 0; axis < 3; axis++) {
    const u = (axis + 1) % 3;
    const v = (axis + 2) % 3;
    let normal = 0;
    let faceCentre = 0;
    let cellCentre = 0;
    for (let k = 1; k < face.length; k++) {
      // Newell's method.
      normal += offset(face[k - 1], u) * offset(face[k], v) - offset(face[k - 1], v) * offset(face[k], u);
      faceCentre += offset(face[k], axis) / face.length;
    }
    for (let corner = 0; corner < corners; corner++) cellCentre += offset(corner, axis) / corners;
    outwards += normal * (faceCentre - cellCentre);
  }
  return outwards < 0;
}
