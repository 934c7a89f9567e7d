import { Pause, Play, Video } from 'lucide-preact';
import { followsPath, keyframes, lastFrame, playing, seek, time } from '../state/film.ts';
import { Button, Range } from './controls.tsx';

export function TimeBar() {
  const last = lastFrame.value;
  if (last === 0) return null;
  return (
    <div class="time-bar">
      <Button
        bare
        label={playing.value ? 'Pause' : 'Play'}
        icon={playing.value ? Pause : Play}
        onClick={() => (playing.value = !playing.value)}
      />
      <div class="track">
        <Range label="Time" value={time.value} max={last} step={1} onChange={seek} />
        {keyframes.value.map(({ frame }) => (
          <i style={{ '--at': frame / last }} />
        ))}
      </div>
      <span class="reading">
        {Math.min(time.value, last)} / {last}
      </span>
      {keyframes.value.length > 0 && (
        <Button
          bare
          label="Follow the camera path"
          icon={Video}
          pressed={followsPath.value}
          onClick={() => (followsPath.value = !followsPath.value)}
        />
      )}
    </div>
  );
}
