import { checkComponent, parseComponentName, takeComponent } from '../writers/components.ts';
import type { GridPiece, StoredField } from './dataset.ts';

/** If `name` is that of a component, the pieces that have its array get it as one more array. */
export function addComponent(path: string, pieces: GridPiece[], name: string | undefined): GridPiece[] {
  const wanted = parseComponentName(name);
  if (!name || !wanted) return pieces;
  return pieces.map((piece) => {
    const { fields } = piece;
    if (fields.some((field) => field.name === name)) return piece;
    const vectors = fields.filter(({ components, role }) => components > 1 && role !== 'normals');
    const whole = wanted.array
      ? fields.filter((field) => field.name === wanted.array)
      : [vectors.find(({ role }) => role === 'scalars') ?? vectors.at(0) ?? []].flat();
    const added = whole.map(({ on, type, components, read }): StoredField => {
      checkComponent(path, wanted, components);
      return {
        name,
        on,
        type,
        components: 1,
        read: (count) => takeComponent(read(count * components), components, wanted.index),
      };
    });
    return { ...piece, fields: [...fields, ...added] };
  });
}
