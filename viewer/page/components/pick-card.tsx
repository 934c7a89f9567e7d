import { X } from 'lucide-preact';
import { rounded } from '../format.ts';
import { picked } from '../state/picking.ts';
import { graph, displayName } from '../state/scene.ts';
import { sceneRadius, viewpoint } from '../state/view.ts';
import { Button } from './controls.tsx';

export function PickMarker() {
  const hit = picked.value;
  if (!hit || hit.viewpoint !== viewpoint.value) return null;
  const [left, top] = hit.place.map((share) => `${100 * share}%`);
  return <div class="marker" style={{ left, top }} />;
}

export function PickCard() {
  const hit = picked.value;
  const node = hit && graph.value.nodes.get(hit.node);
  if (!node) return null;
  // It keeps away from the pointer, or it would catch the second click of a double click.
  const half = hit.place[1] < 0.5 ? 'lower' : 'upper';
  return (
    <div class={`card pick ${half}`} role="status" aria-label="Picked">
      <div class="heading">
        <h2>{displayName(node)}</h2>
        <Button bare label="Close" icon={X} onClick={() => (picked.value = undefined)} />
      </div>
      <dl>
        {hit.partPath !== undefined && (
          <>
            <dt>Part</dt>
            <dd>{hit.partPath}</dd>
          </>
        )}
        {hit.value !== undefined && (
          <>
            <dt>{hit.array || 'Value'}</dt>
            <dd>{Number(hit.value.toPrecision(6))}</dd>
          </>
        )}
        <dt title="The index of the triangle, line or point">Primitive</dt>
        <dd>{hit.primitive ?? '–'}</dd>
        <dt>Position</dt>
        <dd>{hit.point.map((value) => rounded(value, sceneRadius.value / 10)).join(', ')}</dd>
      </dl>
    </div>
  );
}
