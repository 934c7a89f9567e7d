import type { Vec3 } from '../../../common/geometry.ts';
import type { NodeId, SceneNode } from '../../../library/replica.ts';
import { nodeLock } from '../../locks.ts';
import { reparentInPlace } from '../../tree-edits.ts';
import { notifyError } from '../state/notices.ts';
import { displayName, edit, graph, setState } from '../state/scene.ts';
import { sceneRadius } from '../state/view.ts';
import { Field, NumberInput, NumbersField, Select, TextInput } from './controls.tsx';
import { Section } from './section.tsx';

const PARENTS_LISTED_MAX = 200;
const PARENT_KINDS = ['group', 'switch', 'lod', 'billboard'];
const XYZ = ['x', 'y', 'z'];

function reparent(id: NodeId, parent: NodeId): void {
  try {
    edit(...reparentInPlace(graph.peek(), id, parent));
  } catch (error) {
    notifyError(error);
  }
}

export function Placement({ node }: { node: SceneNode }) {
  const { id, state } = node;
  const { translate = [0, 0, 0], rotate = [0, 1, 0, 0], scale = 1 } = state;
  const subtree = new Set(graph.value.subtree(id));
  const holders = graph.value
    .subtree()
    .filter((other) => PARENT_KINDS.includes(other.content.kind) && !subtree.has(other));
  const parents = new Set([...holders.slice(0, PARENTS_LISTED_MAX), graph.value.node(node.parent ?? id)]);
  const place = (change: SceneNode['state']) => setState(id, change);
  return (
    <Section title="Place in the scene" lock={nodeLock(id)}>
      <Field label="Name">
        <TextInput label="Name" value={displayName(node)} onChange={(name) => setState(id, { name: name || null })} />
      </Field>
      <NumbersField
        label="Position"
        names={XYZ}
        value={translate}
        extent={sceneRadius.value}
        onChange={(to) => place({ translate: to })}
      />
      <Field label="Rotation">
        <NumberInput
          label="Rotation in degrees"
          value={rotate[3]}
          onChange={(degrees) => place({ rotate: [rotate[0], rotate[1], rotate[2], degrees] })}
        />
        <span class="reading">degrees</span>
      </Field>
      <NumbersField
        label="About axis"
        names={XYZ}
        value={rotate.slice(0, 3) as Vec3}
        extent={1}
        onChange={(axis) => place({ rotate: [...axis, rotate[3]] })}
      />
      {typeof scale === 'number' ? (
        <Field label="Scale">
          <NumberInput label="Scale" value={scale} onChange={(to) => place({ scale: to })} />
        </Field>
      ) : (
        <NumbersField label="Scale" names={XYZ} value={scale} onChange={(to) => place({ scale: to })} />
      )}
      {parents.size > 1 && (
        <Select
          label="Parent"
          value={node.parent ?? id}
          choices={[...parents].map((parent) => ({ value: parent.id, label: displayName(parent) }))}
          onChange={(parent) => reparent(id, parent)}
        />
      )}
    </Section>
  );
}
