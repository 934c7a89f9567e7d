import { Undo2 } from 'lucide-preact';
import { centreOf, length, subtract } from '../../../common/geometry.ts';
import { settingLock } from '../../locks.ts';
import { rounded } from '../format.ts';
import { serverInfo, setSettings, settings } from '../state/scene.ts';
import { bounds, camera, sceneRadius } from '../state/view.ts';
import { Button, ColorInput, Field, Slider, TextInput, Toggle } from './controls.tsx';
import { towardsEye } from './plane-controls.tsx';
import { Section } from './section.tsx';

const currentBackground = (): number[] => settings.value.background ?? serverInfo.value.background;

export function HazeSection() {
  const { haze } = settings.value;
  const radius = sceneRadius.value;
  const distance = camera.value ? length(subtract(centreOf(bounds.value), camera.value.position)) : radius;
  const max = distance + 3 * radius;
  const gap = max / 100;
  const fitted = { start: Math.max(distance - radius / 2, 0), end: distance + radius };
  return (
    <Section title="Haze" lock={settingLock('haze')}>
      <Toggle label="Fade with distance" value={!!haze} onChange={(on) => setSettings({ haze: on ? fitted : null })} />
      {haze && (
        <>
          <Slider
            label="Starts at"
            value={haze.start}
            max={max}
            text={rounded(haze.start, 10 * max)}
            onChange={(start) => setSettings({ haze: { ...haze, start, end: Math.max(haze.end, start + gap) } })}
          />
          <Slider
            label="Full at"
            value={haze.end}
            min={gap}
            max={max}
            text={rounded(haze.end, 10 * max)}
            onChange={(end) => setSettings({ haze: { ...haze, end, start: Math.min(haze.start, end * 0.99) } })}
          />
          <Field label="Colour">
            <ColorInput
              label="Colour of the haze"
              value={haze.color ?? currentBackground()}
              onChange={(color) => setSettings({ haze: { ...haze, color } })}
            />
          </Field>
        </>
      )}
    </Section>
  );
}

export const BackgroundSection = () => (
  <Section title="Background" lock={settingLock('background')}>
    <Field label="Colour">
      <ColorInput
        label="Colour of the background"
        value={currentBackground()}
        onChange={(color) => setSettings({ background: [...color, 1] })}
      />
      {settings.value.background && (
        <Button
          bare
          label="Use the default background"
          icon={Undo2}
          onClick={() => setSettings({ background: null })}
        />
      )}
    </Field>
  </Section>
);

export function LegendSection() {
  const { legend = true } = settings.value;
  const own = typeof legend === 'object' ? legend : {};
  const textField = (key: 'title' | 'units', label: string) => {
    const text = own[key];
    if (legend === false || typeof text === 'object') return null;
    return (
      <Field label={label}>
        <TextInput
          label={`${label} of the legend`}
          value={text ?? ''}
          onChange={(to) => setSettings({ legend: { ...own, [key]: to || undefined } })}
        />
      </Field>
    );
  };
  return (
    <Section title="Legend" lock={settingLock('legend')}>
      <Toggle
        label="Show legends"
        value={legend !== false}
        onChange={(on) => setSettings({ legend: on ? null : false })}
      />
      {textField('title', 'Title')}
      {textField('units', 'Units')}
    </Section>
  );
}

export function LightingSection() {
  const { lighting = {} } = settings.value;
  const set = (change: typeof lighting) => setSettings({ lighting: { ...lighting, ...change } });
  return (
    <Section title="Lighting" lock={settingLock('lighting')}>
      <Toggle label="Shadows" value={!!lighting.shadows} onChange={(shadows) => set({ shadows })} />
      <Toggle label="Ambient occlusion" value={!!lighting.occlusion} onChange={(occlusion) => set({ occlusion })} />
      <Field label="Light">
        <Button label="From the eye’s place" onClick={() => set({ lights: [{ direction: towardsEye() }] })} />
        {lighting.lights && (
          <Button bare label="Use the default lights" icon={Undo2} onClick={() => set({ lights: undefined })} />
        )}
      </Field>
    </Section>
  );
}
