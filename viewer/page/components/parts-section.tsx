// The named parts of a node's files, as in an assembly.
import { Box, Eye, Focus, Undo2 } from 'lucide-preact';
import { useMemo } from 'preact/hooks';
import type { PartStyle, PartTreeNode, SceneNode } from '../../../library/replica.ts';
import { nodeLock } from '../../locks.ts';
import { restyleParts, showAllParts, showPartsAlone, styleParts } from '../../part-edits.ts';
import { percentText, toHexColor } from '../format.ts';
import { selectedParts, setState } from '../state/scene.ts';
import { Button, ColorInput, Field, Slider, Toggle } from './controls.tsx';
import { Section } from './section.tsx';
import { flattenTree, Tree } from './tree.tsx';

export function PartsSection({ node: { id, state }, partTree }: { node: SceneNode; partTree: PartTreeNode[] }) {
  const roots = useMemo(() => styleParts(partTree, state.parts), [partTree, state.parts]);
  const [keys, paths] = [state.parts ?? {}, selectedParts.value];
  const parts = flattenTree(roots);
  // A file's only part is the node itself.
  if (parts.length < (state.parts ? 1 : 2)) return null;
  const style = parts.find(({ key }) => key === paths[0])?.style;
  const setKeys = (to: typeof keys) => setState(id, { parts: Object.keys(to).length > 0 ? to : null });
  const restyle = (change: PartStyle, changed = paths) => setKeys(restyleParts(keys, changed, change));
  const actions = (
    <>
      <Button
        bare
        label="Show the selected parts alone"
        icon={Focus}
        disabled={!style}
        onClick={() => setKeys(showPartsAlone(keys, paths))}
      />
      <Button bare label="Show all parts" icon={Eye} onClick={() => setKeys(showAllParts(keys))} />
    </>
  );
  return (
    <Section title="Parts" lock={nodeLock(id)} actions={actions}>
      <Tree
        what="parts"
        roots={roots}
        selected={paths}
        describe={({ style: { visible = true, color } }) => ({
          visible,
          icon: <Box style={{ color: color && toHexColor(color) }} />,
        })}
        onSelect={(chosen) => (selectedParts.value = chosen)}
        onShow={({ key }, visible) => restyle({ visible }, [key])}
      />
      {style && (
        <>
          <Toggle
            label="Show the selected parts"
            value={style.visible ?? true}
            onChange={(visible) => restyle({ visible })}
          />
          <Field label="Their colour">
            <ColorInput
              label="Colour of the parts"
              value={style.color ?? [1, 1, 1]}
              onChange={(color) => restyle({ color })}
            />
            {style.color && (
              <Button
                bare
                label="Use the parts’ own colours"
                icon={Undo2}
                onClick={() => restyle({ color: undefined })}
              />
            )}
          </Field>
          <Slider
            label="Their opacity"
            value={style.opacity ?? 1}
            text={percentText(style.opacity ?? 1)}
            onChange={(opacity) => restyle({ opacity })}
          />
        </>
      )}
    </Section>
  );
}
