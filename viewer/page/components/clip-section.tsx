import { mat4n } from 'wgpu-matrix';
import { transformBox } from '../../../common/geometry.ts';
import { inheritedStyleOf, ROOT, type Plane, type SceneNode } from '../../../library/replica.ts';
import { nodeLock, settingLock } from '../../locks.ts';
import type { PlaneSpace } from '../../plane-shape.ts';
import type { NodeDetails } from '../../protocol.ts';
import { graph, setSettings, setState, settings } from '../state/scene.ts';
import { bounds as sceneBounds } from '../state/view.ts';
import { Toggle } from './controls.tsx';
import { facingAxis, PlaneControls, throughMiddle } from './plane-controls.tsx';
import { Section } from './section.tsx';

interface ClipProps {
  label: string;
  planes?: Plane | Plane[];
  space: PlaneSpace;
  /** The node whose `cap` closes the cut. */
  capped: SceneNode;
  onChange: (planes: Plane | Plane[] | null) => void;
}

const ClipControls = ({ label, planes, space, capped, onChange }: ClipProps) => (
  <>
    <Toggle
      label={label}
      value={planes !== undefined}
      onChange={(on) => onChange(on ? throughMiddle(facingAxis(space), space) : null)}
    />
    {planes && <PlaneControls kind="clipping plane" {...{ planes, space, onChange }} />}
    {planes && capped.content.kind !== 'volume' && (
      <Toggle
        label="Cap closed surfaces"
        value={capped.state.cap ?? false}
        onChange={(on) => setState(capped.id, { cap: on || null })}
      />
    )}
  </>
);

export const SceneClipSection = () => (
  <Section title="Clipping plane" lock={settingLock('clip')}>
    <ClipControls
      label="Cut the scene open"
      planes={settings.value.clip}
      space={{ bounds: sceneBounds.value, matrix: mat4n.identity() }}
      capped={graph.value.node(ROOT)}
      onChange={(clip) => setSettings({ clip })}
    />
  </Section>
);

export function NodeClipSection({ node, details }: { node: SceneNode; details: NodeDetails }) {
  const { matrix } = inheritedStyleOf(graph.value, node.id);
  // A group has no files of its own, so its plane can go through the whole scene.
  const bounds = details.grid?.bounds ?? details.bounds ?? transformBox(mat4n.inverse(matrix), sceneBounds.value);
  return (
    <Section title="Clipping plane" lock={nodeLock(node.id)}>
      <ClipControls
        label="Cut this node open"
        planes={node.state.clip}
        space={{ bounds, matrix }}
        capped={node}
        onChange={(clip) => setState(node.id, { clip })}
      />
    </Section>
  );
}
