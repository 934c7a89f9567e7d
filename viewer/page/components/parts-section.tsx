// The named parts of a node's files, as in an assembly.
import { Box, Eye, Focus, Undo2 } from 'lucide-preact';
import { useMemo } from 'preact/hooks';
import type { PartStyle, PartTreeNode, SceneNode } from '../../../library/replica.ts';
import { LISTED_PARTS_MAX } from '../../limits.ts';
import { nodeLock } from '../../locks.ts';
import { restyleParts, showAllParts, showPartsAlone, styleParts } from '../../part-edits.ts';
import { percentText, toHexColor } from '../format.ts';
import { selectedParts, setState } from '../state/scene.ts';
import { Button, ColorInput, Field, Slider, Toggle } from './controls.tsx';
import { Section } from './section.tsx';
import { flattenTree, Tree } from './tree.tsx';

export function PartsSection({ node: { id, state }, partTree }: { node: SceneNode; partTree: PartTreeNode[] }) {
  const listed = useMemo(() => styleParts(partTree, state.parts), [partTree, state.parts]);
  const [keys, paths] = [state.parts ?? {}, selectedParts.value];
  const parts = flattenTree(listed);
  // A file's only part is the node itself.
  if (parts.length < (state.parts ? 1 : 2)) return null;
  const isCutShort = parts.length >= LISTED_PARTS_MAX;
  const first = parts.find(({ key }) => key === paths[0]);
  // A picked part past the end of the list gets a row of its own.
  const unlisted = styleParts(isCutShort && !first && paths[0] ? [{ name: paths[0], children: [] }] : [], state.parts);
  const style = (first ?? unlisted.at(0))?.style;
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
        roots={unlisted.length > 0 ? [...unlisted, ...listed] : listed}
        selected={paths}
        describe={({ style: { visible = true, color } }) => ({
          visible,
          icon: <Box style={{ color: color && toHexColor(color) }} />,
        })}
        onSelect={(chosen) => (selectedParts.value = chosen)}
        onShow={({ key }, visible) => restyle({ visible }, [key])}
      />
      {isCutShort && (
        <p class="hint">Only the first {parts.length.toLocaleString()} are listed. Click on others in the picture.</p>
      )}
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
