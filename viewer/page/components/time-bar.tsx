import { Pause, Play, Video } from 'lucide-preact';
import { sceneTimes, stepAtFrame, stepCountOf, type SceneGraph } from '../../../library/replica.ts';
import { followsPath, playing, seek } from '../state/film.ts';
import { lastOutcome } from '../state/frames.ts';
import { graph } from '../state/scene.ts';
import { keyframes, lastFrame, time } from '../state/view.ts';
import { Button, Range } from './controls.tsx';

/** What the files call the step of a frame: its time, or else its file's name, which holds the solver's own number. */
function nameStep(scene: SceneGraph, frame: number): string | undefined {
  const [step, stepTime] = [stepAtFrame(scene, frame), sceneTimes(scene)];
  if (stepTime) return `t = ${Number(stepTime[Math.min(step, stepTime.length - 1)].toPrecision(6))}`;
  for (const { content } of scene.nodes.values())
    if (content.kind === 'sequence' && content.steps.length === stepCountOf(scene))
      return content.steps[step][0]?.split(/[\\/]/).at(-1);
  return undefined;
}

export function TimeBar() {
  const last = lastFrame.value;
  if (last === 0) return null;
  // The slider shows the frame that was asked for, and the text the one on screen.
  const shown = Math.min(lastOutcome.value?.frame ?? time.value, last);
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
      <span class="hint step">{nameStep(graph.value, shown)}</span>
      <span class="reading">
        {shown} / {last}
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
