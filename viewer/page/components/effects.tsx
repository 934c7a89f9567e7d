import { FlipHorizontal2, Undo2 } from 'lucide-preact';
import { useEffect } from 'preact/hooks';
import { AXES, centreOf, dot, length, scale, subtract, vec3Of, type Vec3 } from '../../../common/geometry.ts';
import { listPlanes, ROOT, type Plane } from '../../../library/replica.ts';
import { forwardAxis } from '../../navigation.ts';
import { settingLock } from '../../locks.ts';
import { rounded } from '../format.ts';
import { graph, serverInfo, setSettings, setState, settings } from '../state/scene.ts';
import { bounds, camera, refreshBounds, sceneRadius } from '../state/view.ts';
import { Button, ColorInput, Field, Slider, Toggle } from './controls.tsx';
import { Section } from './section.tsx';

const currentBackground = (): number[] => settings.value.background ?? serverInfo.value.background;

/** The controls move the scene's first plane, and leave any others that its file gave it. */
function setFirstPlane(plane: Plane): void {
  const { clip } = settings.peek();
  setSettings({ clip: Array.isArray(clip) ? clip.with(0, plane) : plane });
}

/** Cuts through the middle of the scene, and takes away the half that `normal` points to. */
const clipAcross = (normal: Vec3): void => setFirstPlane({ normal, offset: dot(normal, centreOf(bounds.peek())) });

/** The normal of a clipping plane whose cut faces the camera. */
function towardsEye(): Vec3 {
  const current = camera.peek();
  return current ? scale(forwardAxis(current), -1) : [0, 0, 1];
}

function ClipControls({ normal, offset }: Plane) {
  const middle = dot(normal, centreOf(bounds.value));
  const halfExtent = dot(normal.map(Math.abs) as Vec3, subtract(bounds.value.max, bounds.value.min)) / 2 || 1;
  return (
    <>
      <Field label="Across">
        {AXES.map((axis) => (
          <Button
            label={'XYZ'[axis]}
            pressed={Math.abs(normal[axis]) === length(normal)}
            onClick={() => clipAcross(vec3Of((k) => (k === axis ? Math.sign(towardsEye()[k]) || 1 : 0)))}
          />
        ))}
        <Button label="Eye" onClick={() => clipAcross(towardsEye())} />
        <Button
          bare
          label="Keep the other side"
          icon={FlipHorizontal2}
          onClick={() => setFirstPlane({ normal: scale(normal, -1), offset: -offset })}
        />
      </Field>
      <Slider
        label="Offset"
        value={offset}
        min={middle - halfExtent}
        max={middle + halfExtent}
        step={halfExtent / 250}
        text={rounded(offset, 10 * halfExtent)}
        onChange={(value) => setFirstPlane({ normal, offset: value })}
      />
      <Toggle
        label="Cap closed surfaces"
        value={graph.value.node(ROOT).state.cap ?? false}
        onChange={(on) => setState(ROOT, { cap: on || null })}
      />
    </>
  );
}

export function ClipSection() {
  const clip = listPlanes(settings.value.clip).at(0);
  useEffect(refreshBounds, []);
  return (
    <Section title="Clipping plane" lock={settingLock('clip')}>
      <Toggle
        label="Cut the scene open"
        value={clip !== undefined}
        onChange={(on) => (on ? clipAcross(towardsEye()) : setSettings({ clip: null }))}
      />
      {clip && <ClipControls {...clip} />}
    </Section>
  );
}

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
