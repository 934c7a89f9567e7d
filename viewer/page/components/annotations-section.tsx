import { Plus, X } from 'lucide-preact';
import type { Annotation } from '../../../library/replica.ts';
import { settingLock } from '../../locks.ts';
import { cluster } from '../state/cluster.ts';
import { setSettings, settings } from '../state/scene.ts';
import { lastFrame } from '../state/view.ts';
import { Button, Field, TextInput, Toggle } from './controls.tsx';
import { Section } from './section.tsx';

const RULERS = { axes: 'Axes', scaleBar: 'Scale bar' };

const setAll = (annotations: Annotation[]) => setSettings({ annotations: annotations.length > 0 ? annotations : null });
const isRuler = ({ text }: Annotation): boolean => text === undefined;

/** Axes and the scale bar, which share their units. */
function Rulers({ annotations }: { annotations: Annotation[] }) {
  const units = annotations.find((one) => isRuler(one) && one.units)?.units;
  const setUnits = (to: string) =>
    setAll(annotations.map((one) => (isRuler(one) ? { ...one, units: to || undefined } : one)));
  return (
    <>
      {(['axes', 'scaleBar'] as const).map((kind) => (
        <Toggle
          label={RULERS[kind]}
          value={annotations.some((one) => one[kind])}
          onChange={(on) =>
            setAll(on ? [...annotations, { [kind]: true, units }] : annotations.filter((one) => !one[kind]))
          }
        />
      ))}
      {annotations.some(isRuler) && (
        <Field label="Units">
          <TextInput label="Units of length" value={units ?? ''} onChange={setUnits} />
        </Field>
      )}
    </>
  );
}

export function AnnotationsSection() {
  const { annotations = [] } = settings.value;
  const texts = annotations.filter((one) => !isRuler(one));
  const replace = (old: Annotation, ...fresh: Annotation[]) =>
    setAll(annotations.toSpliced(annotations.indexOf(old), 1, ...fresh));
  const addText = () => setAll([...annotations, { text: lastFrame.peek() > 0 ? 't = {time}' : 'Text' }]);
  const hasOneProjection = (cluster.value?.wall?.displays.length ?? 1) === 1;
  return (
    <Section title="Annotations" lock={settingLock('annotations')}>
      {hasOneProjection && <Rulers annotations={annotations} />}
      {texts.map((one, index) => (
        <Field label="Text">
          {/* A text field has one line, so it shows a line break as a scene file writes it. */}
          <TextInput
            label={`Text ${index + 1}`}
            value={one.text?.replaceAll('\n', '\\n') ?? ''}
            onChange={(text) => replace(one, { ...one, text: text.replaceAll('\\n', '\n') })}
          />
          <Button bare label={`Remove text ${index + 1}`} icon={X} onClick={() => replace(one)} />
        </Field>
      ))}
      {texts.length > 0 && <p class="hint">{'{time}, {step} and {frame} are filled in.'}</p>}
      <Button label="Add a text" icon={Plus} onClick={addText} />
    </Section>
  );
}
