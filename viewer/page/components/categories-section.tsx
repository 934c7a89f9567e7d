import type { Category, SceneNode } from '../../../library/replica.ts';
import { nodeLock } from '../../locks.ts';
import { setState } from '../state/scene.ts';
import { ColorInput, Field, TextInput } from './controls.tsx';
import { Section } from './section.tsx';

const LISTED_MAX = 100;

/** The names and colours of an array's values, or of a segmentation's labels. */
export function CategoriesSection({ node, categories }: { node: SceneNode; categories: Required<Category>[] }) {
  // The node's own list is ahead of the server's while an edit is on its way. It may leave out names and colours.
  const own: Category[] = Array.isArray(node.state.categories) ? node.state.categories : categories;
  const ownByValue = new Map(own.map((category) => [category.value, category]));
  const shown = categories.slice(0, LISTED_MAX).map((category) => ({ ...category, ...ownByValue.get(category.value) }));
  const change = (value: number, to: Partial<Category>) =>
    setState(node.id, { categories: own.map((one) => (one.value === value ? { ...one, ...to } : one)) });
  return (
    <Section title="Names and colours" lock={nodeLock(node.id)}>
      <div class="categories">
        {shown.map(({ value, name, color }) => (
          <Field key={value} label={String(Number(value.toPrecision(7)))}>
            <TextInput
              label={`Name of ${value}`}
              value={name}
              onChange={(to) => change(value, { name: to || String(value) })}
            />
            <ColorInput label={`Colour of ${value}`} value={color} onChange={(to) => change(value, { color: to })} />
          </Field>
        ))}
      </div>
      {categories.length > LISTED_MAX && <p class="hint">and {categories.length - LISTED_MAX} more</p>}
    </Section>
  );
}
