import { Diamond, Plus, X } from 'lucide-preact';
import type { Keyframe } from '../../../library/replica.ts';
import { settingLock } from '../../locks.ts';
import { seek } from '../state/film.ts';
import { notify } from '../state/notices.ts';
import { setSettings } from '../state/scene.ts';
import { camera, keyframes, lastFrame, moveCamera, time } from '../state/view.ts';
import { Button, NumberInput } from './controls.tsx';
import { Section } from './section.tsx';

/** How long after the last keyframe a new one comes, where no sequence sets the time. */
const FRAMES_APART = 30;
const LISTED_MAX = 100;

/** Removes `old` from the path and adds `fresh`. */
function replace(old?: Keyframe, fresh?: Keyframe): void {
  const kept = keyframes.peek().filter(({ frame }) => frame !== old?.frame);
  if (kept.some(({ frame }) => frame === fresh?.frame))
    return notify('bad', `Frame ${fresh?.frame} already has a keyframe.`);
  const path = (fresh ? [...kept, fresh] : kept).toSorted((a, b) => a.frame - b.frame);
  setSettings({ keyframes: path.length > 0 ? path : null });
}

function addKeyframe(): void {
  const [view, path] = [camera.peek(), keyframes.peek()];
  if (!view) return;
  const taken = path.some(({ frame }) => frame === time.peek());
  const frame = taken ? Math.max(path[path.length - 1].frame + FRAMES_APART, lastFrame.peek()) : time.peek();
  replace(undefined, { ...view, frame });
  seek(frame);
}

function goTo({ frame, ...view }: Keyframe): void {
  seek(frame);
  moveCamera(() => view);
}

export const KeyframesSection = () => (
  <Section title="Camera path" lock={settingLock('keyframes')}>
    {keyframes.value.slice(0, LISTED_MAX).map((keyframe, index) => (
      <div key={keyframe.frame} class="keyframe">
        <Button label={`Keyframe ${index + 1}`} icon={Diamond} onClick={() => goTo(keyframe)} />
        <span class="hint">at frame</span>
        <NumberInput
          label={`Frame of keyframe ${index + 1}`}
          value={keyframe.frame}
          onChange={(frame) => replace(keyframe, { ...keyframe, frame: Math.max(Math.round(frame), 0) })}
        />
        <Button bare label={`Remove keyframe ${index + 1}`} icon={X} onClick={() => replace(keyframe)} />
      </div>
    ))}
    {keyframes.value.length > LISTED_MAX && <p class="hint">and {keyframes.value.length - LISTED_MAX} more</p>}
    <Button label="Add this view as a keyframe" icon={Plus} onClick={addKeyframe} />
  </Section>
);
