import { AXES, vec3Of } from '../../../common/geometry.ts';
import { atUsualAngle } from '../../navigation.ts';
import { capitalised } from '../format.ts';
import { fitScene, camera, moveCamera, sceneUp, steerCamera } from '../state/view.ts';
import { Button, Field, Slider, Toggle } from './controls.tsx';
import { Section } from './section.tsx';

const SIDES = ['front', 'left', 'top', 'back', 'right', 'bottom'] as const;

export function CameraSection() {
  const { fov = 40, orthographic = false } = camera.value ?? {};
  return (
    <Section title="Camera">
      <div class="sides">
        {SIDES.map((side) => (
          <Button label={capitalised(side)} onClick={() => fitScene(side)} />
        ))}
      </div>
      <Field label="Up axis">
        {AXES.map((axis) => (
          <Button
            label={'XYZ'[axis]}
            pressed={sceneUp.value.every((value, k) => value > 0 === (k === axis))}
            onClick={() =>
              fitScene(
                'iso',
                vec3Of((k) => Number(k === axis)),
              )
            }
          />
        ))}
      </Field>
      {!orthographic && (
        <Slider
          label="Field of view"
          value={fov}
          min={5}
          max={120}
          step={1}
          text={`${Math.round(fov)}°`}
          onChange={(value) => moveCamera((from) => ({ ...from, fov: value }))}
        />
      )}
      <Toggle
        label="Orthographic"
        value={orthographic}
        onChange={(on) => steerCamera((from) => ({ ...(on ? from : atUsualAngle(from)), orthographic: on }))}
      />
    </Section>
  );
}
